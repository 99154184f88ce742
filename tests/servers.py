"""Real MLflow and S3 servers on loopback."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress

import pytest

GRPC_OFFSET = 10000  # SeaweedFS opens each of its ports plus this too


def is_free(port):
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def free_port():
    while True:
        port = random.SystemRandom().randrange(12000, 22000)
        if is_free(port) and is_free(port + GRPC_OFFSET):
            return port


def answers(url):
    try:
        urllib.request.urlopen(url, timeout=5).close()
    except urllib.error.HTTPError as error:
        return error.code < 500
    except OSError:
        return False
    return True


@contextmanager
def serving(command, url, log, env=None, cwd=None):
    """Run `command` until the block ends, from the moment that `url` answers."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            [str(part) for part in command],
            stdout=output,
            stderr=output,
            env=os.environ | (env or {}),
            cwd=cwd,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 180
        while not answers(url):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def mlflow_server(folder, port=None):
    """Yields the tracking URI. The same folder and port bring a stopped server back."""
    folder.mkdir(parents=True, exist_ok=True)
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", port]
    command += ["--workers", "1", "--backend-store-uri", f"sqlite:///{folder}/mlflow.db"]
    command += ["--artifacts-destination", folder / "artifacts"]
    no_jobs = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(command, f"{url}/health", folder / "log.txt", no_jobs):
        yield url


@contextmanager
def s3_server(folder):
    """Yields the AWS_* variables that reach it."""
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS's `weed` on PATH (conda-forge: seaweedfs)")
    (folder / "data").mkdir(parents=True, exist_ok=True)
    key, secret = "made-up-key", "made-up-secret-0123456789"
    user = {"name": "tests", "credentials": [{"accessKey": key, "secretKey": secret}]}
    user["actions"] = ["Admin", "Read", "Write", "List", "Tagging"]
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    (folder / "empty").touch()
    ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
    command = ["weed", "server", f"-dir={folder / 'data'}", f"-s3.config={folder / 's3.json'}"]
    command += [f"-{part}.port={port}" for part, port in ports.items()]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.port.iceberg=0"]
    command += ["-master.peers=none", "-master.telemetry=false", "-master.volumeSizeLimitMB=64"]
    command += ["-volume.max=100", "-volume.preStopSeconds=0"]
    url = f"http://127.0.0.1:{ports['s3']}"
    with serving(command, url, folder / "log.txt"):
        yield {
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_ENDPOINT_URL": url,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_CONFIG_FILE": str(folder / "empty"),
            "AWS_SHARED_CREDENTIALS_FILE": str(folder / "empty"),
        }
