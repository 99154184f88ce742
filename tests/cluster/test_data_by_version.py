"""S3 prefixes, DVC hashes and git revisions, with a real S3 server."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from projects import make_project, run
from repositories import commit
from servers import free_port

from tongueseg.config import Settings
from tongueseg.data.dataset import Dataset
from tongueseg.data.s3 import listing, local_path
from tongueseg.data.settings import DataSettings
from tongueseg.data.sources import sources_state
from tongueseg.data.versions import Provenance, dvc_hash
from tongueseg.errors import TonguesegError
from tongueseg.stages import cluster
from tongueseg.stages.fetch import fetch_dataset
from tongueseg.stages.prepare import prepare

NO_SOURCES = Settings().shareable()


def planned(changes, repository=""):
    return cluster.make_plan(json.dumps(changes), str(repository), "HEAD", "", on_cluster=False)


@pytest.fixture
def clone(pushed, tmp_path):
    run("git", "clone", "--quiet", pushed, tmp_path / "clone")
    return tmp_path / "clone"


def test_dvc_pull_in_a_fresh_clone_restores_the_dataset_and_the_model(pushed, clone):
    run("dvc", "pull", cwd=clone)
    assert dvc_hash(clone / "outputs/dataset") == dvc_hash(pushed / "outputs/dataset")
    for name in ("model.onnx", "splits.csv", "metrics.json", "report.html"):
        assert (clone / "outputs" / name).read_bytes() == (pushed / "outputs" / name).read_bytes()
    printed = run("dvc", "repro", "export", cwd=clone)
    assert "tongueseg stage pretrain" not in printed and "tongueseg stage finetune" not in printed


def test_a_dataset_comes_from_the_outputs_the_remote_or_the_cache(pushed, clone, tmp_path):
    version = Provenance(dvc_hash(pushed / "outputs/dataset"))
    assert fetch_dataset(version, NO_SOURCES, pushed, tmp_path) == pushed / "outputs/dataset"
    from_remote = fetch_dataset(version, NO_SOURCES, clone, tmp_path / "a")
    assert not run("git", "status", "--porcelain", cwd=clone)
    shutil.copyfile(make_project(tmp_path / "no-remote") / ".dvc/config", clone / ".dvc/config")
    from_cache = fetch_dataset(version, NO_SOURCES, clone, tmp_path / "b")
    assert dvc_hash(from_remote) == dvc_hash(from_cache) == version.dvc_hash


def test_a_remote_that_is_down_is_not_taken_for_an_empty_one(pushed, tmp_path, monkeypatch):
    _, origin = planned({}, pushed)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(SystemExit, match="Could not connect"):
        cluster.prepare(origin, str(tmp_path / "dataset"))


def test_a_dataset_that_is_nowhere_is_refused(tmp_path):
    with pytest.raises(TonguesegError, match=r"0{32}\.dir cannot be had"):
        fetch_dataset(Provenance("0" * 32 + ".dir"), NO_SOURCES, tmp_path, tmp_path)


def test_an_s3_prefix_is_a_source_whose_changes_are_noticed(s3, upload, pushed, tmp_path):
    source = upload("舌 photos")
    s3.put_object(Bucket="clinic", Key="舌 photos-old/other.jpg", Body=b"beside the prefix")
    dataset = prepare(DataSettings(sources=[source]), tmp_path / "first")
    assert dataset.digest == Dataset.load(pushed / "outputs/dataset").digest
    assert all(sample.source.startswith(f"{source}/scene-") for sample in dataset.samples)

    version = Provenance(dvc_hash(dataset.root))
    settings = Settings().changed({"data.sources": [source]}).shareable()
    assert dvc_hash(fetch_dataset(version, settings, tmp_path, tmp_path)) == version.dvc_hash

    before = sources_state([source])
    s3.delete_object(Bucket="clinic", Key="舌 photos/scene-0000.json")
    assert sources_state([source]) != before
    with pytest.raises(TonguesegError, match="another dataset"):
        fetch_dataset(version, settings, tmp_path, tmp_path)


def test_a_listing_goes_on_past_one_page(s3):
    keys = {f"many/{number}.txt" for number in range(1001)}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: s3.put_object(Bucket="clinic", Key=key), keys))
    assert listing("s3://clinic/many/").keys() == keys


@pytest.mark.parametrize("key", ["../../a.jpg", "/a.jpg", "a/../b.jpg", "a//b.jpg", "a/./b.jpg"])
def test_a_key_cannot_leave_its_place(key, tmp_path):
    with pytest.raises(TonguesegError, match="cannot be a file's name"):
        local_path(tmp_path, "clinic", key)


@pytest.mark.parametrize(
    ("url", "variables", "message"),
    [
        ("s3://clinic/nothing", {}, "no files"),
        ("s3://absent/photos", {}, "NoSuchBucket"),
        ("s3://", {}, "cannot be read"),
        ("s3://clinic", {"AWS_SECRET_ACCESS_KEY": "made-up-wrong"}, "SignatureDoesNotMatch"),
        ("s3://clinic", {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}, "not connect"),
    ],
)
def test_s3_trouble_ends_in_a_message(s3, monkeypatch, tmp_path, url, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(TonguesegError, match=message):
        prepare(DataSettings(sources=[url]), tmp_path / "dataset")


def test_prepare_runs_when_only_the_raw_photos_are_stored(s3, photos, pushed, tmp_path):
    raw = shutil.copytree(photos, tmp_path / "raw/photos")
    folder = make_project(raw.parent, sources=[raw])
    run("dvc", "remote", "add", "--default", "store", "s3://clinic/raw", cwd=folder)
    run("dvc", "add", "photos", cwd=folder)
    run("dvc", "push", "photos.dvc", cwd=folder)
    # A lock that names a dataset and splits which this remote never got.
    lock = (pushed / "dvc.lock").read_text("utf-8").replace(str(photos), "photos")
    (folder / "dvc.lock").write_text(lock, "utf-8")
    commit(folder, "raw")

    plan, origin = planned({}, folder)
    assert json.loads(origin)["stored"]
    dataset, splits = tmp_path / "dataset", tmp_path / "splits.csv"
    cluster.prepare(origin, str(dataset))
    assert Dataset.load(dataset).digest == Dataset.load(pushed / "outputs/dataset").digest
    fold_plans = cluster.split(plan, str(dataset), str(splits))
    assert [json.loads(each)["fold"] for each in fold_plans] == ["final", "0", "1"]


def test_what_tasks_are_cached_by_follows_the_data_settings_and_code(tmp_path, monkeypatch):
    (tmp_path / "a.jpg").write_bytes(b"one")
    changes = {"data.sources": [str(tmp_path)]}
    plan, origin = planned(changes)
    assert planned(changes) == (plan, origin)

    other_plan, same_origin = planned(changes | {"training.seed": 1})
    assert other_plan != plan and same_origin == origin
    with monkeypatch.context() as patch:
        patch.setattr("tongueseg.stages.plan.code_fingerprint", lambda stage: "a later release")
        assert not {plan, origin} & {*planned(changes)}
    (tmp_path / "a.jpg").write_bytes(b"another")
    assert not {plan, origin} & {*planned(changes)}
