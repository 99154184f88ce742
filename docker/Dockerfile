# Build from the repository's root. docs/kubeflow.md has the commands.
ARG BASE_IMAGE=python:3.11.13-slim-bookworm

# The tracking server of compose.yaml.
FROM ${BASE_IMAGE} AS mlflow
COPY constraints.txt /tmp/
RUN useradd --create-home --uid 1000 mlflow \
 && python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir --constraint /tmp/constraints.txt \
        mlflow boto3 psycopg2-binary==2.9.10
ENV PATH=/opt/venv/bin:$PATH MLFLOW_DISABLE_TELEMETRY=true
USER 1000

# The image of every pipeline task. The variants differ only in torch's wheel, which for
# `cuda` brings the CUDA libraries with it.
FROM ${BASE_IMAGE} AS pipeline
ARG VARIANT=cuda
# pip reads these three. `cpu` needs an index or a folder that has torch's +cpu wheel.
ARG PIP_EXTRA_INDEX_URL
ARG PIP_FIND_LINKS
ARG PIP_NO_INDEX=0

RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git \
 && rm -rf /var/lib/apt/lists/* \
 && git config --system credential.helper \
        '!f() { printf "username=%s\npassword=%s\n" "$GIT_USERNAME" "$GIT_PASSWORD"; }; f' \
 && useradd --create-home --uid 1000 tongueseg \
 # Kubeflow's launcher puts artifacts in one of these.
 && install --directory --owner 1000 /minio /s3 /gcs

COPY constraints.txt /opt/source/
RUN torch="$(grep '^torch==' /opt/source/constraints.txt)" \
 && case "$VARIANT" in \
        cpu) torch="$torch+cpu" ;; \
        cuda) torch="torch===${torch#torch==}" ;; \
        *) echo "VARIANT is cpu or cuda." >&2; exit 1 ;; \
    esac \
 && python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir --constraint /opt/source/constraints.txt "$torch"

COPY . /opt/source
RUN /opt/venv/bin/pip install --no-cache-dir --constraint /opt/source/constraints.txt /opt/source

ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1
USER 1000
WORKDIR /home/tongueseg
CMD ["tongueseg", "--help"]
