import shutil
from pathlib import Path

import pytest
from projects import run

from tongueseg import fingerprints, project
from tongueseg.config import Settings, parse_changes
from tongueseg.errors import TonguesegError
from tongueseg.studies.design import Study

SHIPPED = project.shipped("params.yaml")


def test_params_yaml_holds_the_defaults():
    assert Settings.load(SHIPPED) == Settings()


def test_the_docs_name_every_setting():
    page = project.shipped("docs/settings.md").read_text("utf-8")
    sections = Settings.model_json_schema()["$defs"].values()
    assert [key for each in sections for key in each["properties"] if f"`{key}`" not in page] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("learning_rate", "learning_rat", "pretrain.learning_rat .* did you mean learning_rate"),
        ("finetune:", "fine_tune:", "fine_tune .* did you mean finetune"),
        ("size:", "skips: 2\n  size:", "network.skips is not a setting"),
        ("name: cascade", "name: unet", "'cascade', 'compact', 'pool-unet', 'tife'"),
        ("1400 steps", "1400", "pretrain.schedule: .* unit"),
        ("holdout: 0.15", "holdout: 15", "split.holdout: .* less than 1"),
        ("seed: 0", "seed: 0\n  seed: 1", "duplicate key"),
        ("seed: 0", "seed： 0", "not valid"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    (tmp_path / "params.yaml").write_text(SHIPPED.read_text().replace(old, new), "utf-8")
    with pytest.raises(TonguesegError, match=message):
        Settings.load(tmp_path / "params.yaml")


def test_params_yaml_as_notepad_saves_it(tmp_path):
    text = SHIPPED.read_text().replace("[]", r"D:\舌象\2024", 1).replace("0.007", "7e-3")
    (tmp_path / "params.yaml").write_text(text, "utf-8-sig", newline="\r\n")
    expected = Settings().changed({"data.sources": [r"D:\舌象\2024"]})
    assert Settings.load(tmp_path / "params.yaml") == expected


def test_what_is_left_out_takes_its_default(tmp_path):
    (tmp_path / "params.yaml").write_text("network:\n  size: 96\n")
    assert Settings.load(tmp_path / "params.yaml") == Settings().changed({"network.size": 96})


def test_schedules():
    changes = parse_changes(["pretrain.schedule=3 epochs"])
    assert Settings().changed(changes).pretrain.steps(photos=25, batch=8) == 12


@pytest.mark.parametrize("name", ["pool-unet", "tife"])
def test_presets_and_their_studies(tmp_path, name):
    run("tongueseg", "init", tmp_path, "--preset", name, "--set", "split.folds=3")
    settings = Settings.load(tmp_path / "params.yaml")
    assert (settings.network.name, settings.network.crop, settings.split.folds) == (name, False, 3)
    variants = Study.load(name).resolve(settings)
    assert len({each.model_dump_json() for each in variants.values()}) == len(variants) > 10


def test_init_refuses_and_leaves_nothing(tmp_path):
    assert "does not exist" in run(
        "tongueseg", "init", "p", "--data", "no", cwd=tmp_path, fails=True
    )
    assert "pool-unet" in run("tongueseg", "init", "p", "--preset", "x", cwd=tmp_path, fails=True)
    assert not (tmp_path / "p").exists()
    (tmp_path / "params.yaml").write_text("mine")
    assert "already has" in run("tongueseg", "init", tmp_path, fails=True)
    assert (tmp_path / "params.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("file", "addition", "affected"),
    [
        ("training/loop.py", "# a comment", set()),
        ("training/finetuning.py", "x = 1", {"finetune"}),
        ("evaluation/report.html", "<p>", {"export", "register"}),
        ("data/readers/labelme.py", "x = 1", {"prepare"}),
        ("registry/tracking.py", "x = 1", {"register"}),
        ("networks/compact.py", "x = 1", {"pretrain", "finetune", "evaluate", "export"}),
    ],
)
def test_a_change_of_code_reaches_only_its_stages(tmp_path, monkeypatch, file, addition, affected):
    fingerprint = fingerprints.code_fingerprint.__wrapped__
    before = {stage: fingerprint(stage) for stage in fingerprints.STAGES}
    package = Path(shutil.copytree(fingerprints.PACKAGE, tmp_path / "tongueseg"))
    monkeypatch.setattr(fingerprints, "PACKAGE", package)
    (package / file).write_bytes((package / file).read_bytes() + addition.encode())
    assert {stage for stage in before if fingerprint(stage) != before[stage]} == affected
