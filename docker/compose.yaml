# A team's MLflow, with PostgreSQL for its records and SeaweedFS as its S3.
# Both ports are on loopback. MLflow has no login: put a proxy with TLS and a login in front.
name: tongueseg

x-s3-credentials: &s3-credentials
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?Choose an S3_ACCESS_KEY.}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?Choose an S3_SECRET_KEY.}

services:
  postgres:
    image: postgres:17.6-bookworm
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a POSTGRES_PASSWORD.}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mlflow]
      interval: 5s
      retries: 24
    restart: unless-stopped

  s3:
    # Versions 4.12 to 4.20 can spin on a whole core (seaweedfs/seaweedfs#9045).
    image: chrislusf/seaweedfs:4.09
    # Only the S3 port, which asks for the keys, listens beyond the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
    environment: *s3-credentials
    volumes: [s3:/data]
    ports: ["127.0.0.1:8333:8333"]
    restart: unless-stopped

  # SeaweedFS makes a bucket on its first upload, and MLflow and DVC list theirs before that.
  buckets:
    build: &mlflow-image {context: .., dockerfile: docker/Dockerfile, target: mlflow}
    command:
      - python
      - -c
      - |
        import boto3
        for bucket in ("mlflow", "dvc"):
            boto3.client("s3").put_object(Bucket=bucket, Key=".keep")
    environment:
      <<: *s3-credentials
      AWS_ENDPOINT_URL: http://s3:8333
      AWS_MAX_ATTEMPTS: 10  # while the server starts
    depends_on: [s3]

  mlflow:
    build: *mlflow-image
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --backend-store-uri=postgresql+psycopg2://mlflow@postgres/mlflow
      - --artifacts-destination=s3://mlflow
    environment:
      <<: *s3-credentials
      AWS_ENDPOINT_URL: http://s3:8333
      AWS_DEFAULT_REGION: us-east-1
      PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a POSTGRES_PASSWORD.}
      MLFLOW_SERVER_ALLOWED_HOSTS: ${MLFLOW_HOSTS:-localhost:5000,127.0.0.1:5000}
    ports: ["127.0.0.1:5000:5000"]
    depends_on:
      postgres: {condition: service_healthy}
      buckets: {condition: service_completed_successfully}
    restart: unless-stopped

volumes:
  postgres:
  s3:
