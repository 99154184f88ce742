import csv
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageOps

from tongueseg.data.dataset import Dataset
from tongueseg.data.settings import DataSettings
from tongueseg.data.sources import sources_state
from tongueseg.errors import TonguesegError
from tongueseg.stages.prepare import prepare
from tongueseg.tables import read_csv, write_csv


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_lists_every_problem_or_skips_and_records_them(clinic):
    for seed, stem in enumerate("abcd"):
        clinic.labelled(stem, seed)
    before = contents(clinic.prepare().root)
    clinic.write("a.json", "{")
    clinic.write("b.jpg", "")
    clinic.labelme("c.json", [clinic.shape("red")])

    bad = ["in/a.json", "in/b.jpg", "in/c.json"]
    assert [line.split(":")[0].strip() for line in clinic.refusal().splitlines()[1:-1]] == bad
    assert contents("out") == before
    dataset = clinic.prepare(skip_bad=True)
    assert [problem.file for problem in dataset.skipped] == bad
    assert [sample.source for sample in dataset.samples] == ["in/d.jpg"]


def test_is_repeatable_and_leaves_the_source_alone(clinic):
    for seed in range(4):
        clinic.labelled(f"舌 {seed}", seed)
    source = contents("in")
    assert contents(clinic.prepare().root) == contents(clinic.prepare(out="again").root)
    assert contents("in") == source


def test_digest_follows_labels_and_not_names(clinic):
    clinic.labelled()
    shutil.copy("in/a.jpg", "in/0.jpg")
    first = clinic.prepare()
    assert [s.id.removeprefix(s.fingerprint) for s in first.samples] == ["", "-2"]
    Path("in/0.jpg").rename("in/z.jpg")
    assert clinic.prepare().digest == first.digest
    clinic.labelme(shapes=[])
    assert clinic.prepare().digest != first.digest


@pytest.mark.parametrize("source", ["in/a.jpg", "in/a.json"])
def test_one_file_brings_its_partner(clinic, source):
    clinic.labelled()
    clinic.labelled("b", 1)
    assert [sample.source for sample in clinic.prepare(source).labelled] == ["in/a.jpg"]


def test_overlapping_sources_read_a_file_once(clinic):
    clinic.labelled("x/a")
    assert [sample.origin for sample in clinic.prepare("in", "in/x", "in/").samples] == ["in/x"]


def test_a_photo_labelled_in_two_formats_is_one_row(clinic):
    clinic.labelled("images/a")
    clinic.save("masks/a.png", clinic.box())
    assert np.array_equal(clinic.mask(), clinic.box())
    assert len(contents("out/masks")) == 1


def test_copies_must_have_the_same_label(clinic):
    clinic.labelled()
    clinic.save("images/b.jpg", ImageOps.mirror(clinic.picture()))
    clinic.save("masks/b.png", clinic.box()[:, ::-1])
    assert len(clinic.prepare().labelled) == 2
    clinic.save("masks/b.png", clinic.box())
    assert "in/a.json: conflicts with in/masks/b.png" in clinic.refusal()


def test_summary_names_what_needs_a_look(clinic, capsys):
    clinic.labelled("unfinished", shapes=[])
    clinic.labelled("b", 1, [clinic.shape(), clinic.shape("tonge")])
    clinic.write("b.xml", "<annotation/>")
    clinic.prepare()
    summary = capsys.readouterr().out
    assert all(word in summary for word in ("in/unfinished.jpg", '"tonge"', "in/b.xml"))
    assert Path("out/contact-sheet.jpg").is_file()


@pytest.mark.parametrize("out", ["in", ".", "other", "other/manifest.csv"])
def test_never_replaces_what_is_not_a_dataset(clinic, out):
    clinic.labelled()
    clinic.write("../other/manifest.csv", "id\n")
    clinic.write("../other/dataset.json", "{}")
    before = contents(".")
    assert "Choose" in clinic.refusal(out=out)
    assert contents(".") == before


def test_an_output_inside_the_source_is_not_read_and_keeps_other_files(clinic):
    clinic.labelled()
    state = sources_state(["in"])
    first = clinic.prepare(out="in/out")
    clinic.write("out/splits.csv", "kept")
    assert clinic.prepare(out="in/out") == first
    assert Path("in/out/splits.csv").read_text() == "kept"
    assert sources_state(["in"]) == state
    assert np.array_equal(clinic.mask("in/out"), clinic.box())


def test_state_follows_the_files(clinic):
    clinic.labelled()
    state = sources_state(["in"])
    clinic.labelme(shapes=[])
    assert sources_state(["in"]) != state
    with pytest.raises(TonguesegError, match="typo does not exist"):
        sources_state(["in", "typo"])


def test_a_wrong_or_empty_source_is_an_error(clinic):
    clinic.labelled()
    Path("empty").mkdir()
    assert "typo does not exist" in clinic.refusal("in", "typo")
    assert "No photos were found in empty" in clinic.refusal("in", "empty")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names.")
def test_names_from_a_chinese_windows_archive(clinic):
    stem = os.fsdecode("舌象".encode("gbk"))
    clinic.photo(f"{stem}.jpg")
    clinic.labelme(f"{stem}.json", imagePath="舌象.jpg")
    assert np.array_equal(clinic.mask(), clinic.box())


def test_demo_is_marked_and_repeatable(tmp_path):
    first, second = (prepare(DataSettings(), tmp_path / name, 16) for name in "ab")
    assert first.demo
    assert (len(first.samples), len(first.labelled)) == (20, 16)
    assert sum(sample.tongue_share == 0 for sample in first.samples) == 1
    assert contents(first.root) == contents(second.root)


def test_an_edited_manifest_is_refused(clinic):
    clinic.labelled()
    clinic.labelled("b", 1)
    clinic.prepare()
    write_csv(Path("out/manifest.csv"), read_csv(Path("out/manifest.csv"))[:1])
    with pytest.raises(TonguesegError, match="edited"):
        Dataset.load(Path("out"))


def test_formulas_stay_text_and_read_back(tmp_path):
    cells = ["=1+1", "'=1", "-舌", "@a", "'plain", 'a,"b"\n']
    write_csv(path := tmp_path / "a.csv", [{"id": cell, "n": -1} for cell in cells], bom=False)
    assert read_csv(path) == [{"id": cell, "n": "-1"} for cell in cells]
    with path.open(encoding="utf-8") as file:
        assert not any(row["id"].startswith(tuple("=-@")) for row in csv.DictReader(file))
