"""The files under an s3:// prefix. Credentials and the endpoint are the usual AWS_* variables."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import boto3
from boto3.s3.transfer import TransferConfig, create_transfer_manager
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from s3transfer.exceptions import RetriesExceededError

from tongueseg.errors import TonguesegError
from tongueseg.progress import track

DOWNLOADS_AT_ONCE = 16
PATIENCE = Config(
    connect_timeout=10,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=DOWNLOADS_AT_ONCE,
)


def listing(url: str) -> dict[str, str]:
    """The key and ETag of each file under the prefix, which is taken as a folder."""
    bucket, prefix = _parse(url)
    with _connected(url) as client:
        pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        entries = [entry for page in pages for entry in page.get("Contents", [])]
    # Consoles make an empty object to stand for a folder.
    files = {entry["Key"]: entry["ETag"] for entry in entries if not entry["Key"].endswith("/")}
    if not files:
        raise TonguesegError(f"There are no files in the folder {url}.")
    return files


def download(url: str, root: Path) -> Path:
    """Copy the prefix into `root`, and return its folder there.

    The bucket's whole layout is kept, since folders' names pair photos with their labels.
    """
    bucket, prefix = _parse(url)
    targets = {key: local_path(root, bucket, key) for key in listing(url)}
    for folder in {target.parent for target in targets.values()}:
        folder.mkdir(parents=True, exist_ok=True)
    parallel = TransferConfig(max_concurrency=DOWNLOADS_AT_ONCE, num_download_attempts=2)
    with _connected(url) as client, create_transfer_manager(client, parallel) as transfers:
        started = (transfers.download(bucket, key, str(path)) for key, path in targets.items())
        for transfer in track(list(started), "download", len(targets)):
            transfer.result()
    return root.resolve() / bucket / prefix


def local_path(root: Path, bucket: str, key: str) -> Path:
    path = (root / bucket / key).resolve()
    # A key such as `../a` or `/a` would land outside, and `a//b` on another key's file.
    if path.parts != (*root.resolve().parts, bucket, *key.split("/")):
        raise TonguesegError(f"s3://{bucket}/{key} cannot be a file's name. Rename it.")
    return path


def _parse(url: str) -> tuple[str, str]:
    bucket, _, folder = url.removeprefix("s3://").partition("/")
    if "@" in bucket or ":" in bucket:
        raise TonguesegError("Write a source as s3://bucket/folder, with credentials in AWS_*.")
    return bucket, folder.rstrip("/") + "/" if folder else ""


@contextmanager
def _connected(url: str) -> Iterator[Any]:
    try:
        with closing(boto3.Session().client("s3", config=PATIENCE)) as client:
            yield client
    except (BotoCoreError, ClientError, RetriesExceededError) as error:
        raise TonguesegError(f"{url} cannot be read: {error}") from error
