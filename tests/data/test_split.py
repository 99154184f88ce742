import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps

from tongueseg.data import copies
from tongueseg.data.assign import assign
from tongueseg.data.dataset import Dataset, Sample
from tongueseg.data.demo import draw_scene
from tongueseg.data.groups import find_groups
from tongueseg.data.settings import SplitSettings
from tongueseg.data.splits import FINAL, HOLDOUT, Splits
from tongueseg.errors import TonguesegError
from tongueseg.photos import load_photo
from tongueseg.stages.split import split

STORED = Path(__file__).parent / "stored"


def invent(random, count, origin="a", labelled=True):
    """Samples that have no files, for promises that need many."""
    return [
        Sample(
            id=(name := random.bytes(8).hex()),
            source=f"{origin}/{name}.jpg",
            origin=origin,
            image=Path(__file__),
            mask=Path("mask") if labelled else None,
            fingerprint=name,
            mask_fingerprint="",
            likeness=random.bytes(64).hex(),
            tongue_share=0.2 if labelled else None,
        )
        for _ in range(count)
    ]


def draw(samples, earlier=None, subjects=None, **settings):
    return assign(find_groups(samples, subjects or {}), SplitSettings(**settings), earlier)


def held_out(splits):
    return {key for key, side in splits.split.items() if side == HOLDOUT}


def run(clinic, *sources, **settings):
    """Each photo's group and split, by its file's stem."""
    dataset = clinic.prepare(*sources)
    splits = split(SplitSettings(**settings), dataset.root, Path("splits.csv"))
    stems = {Path(sample.source).stem: sample.id for sample in dataset.samples}
    return [
        {stem: by_id[key] for stem, key in stems.items()} for by_id in (splits.group, splits.split)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_no_model_sees_a_subject_that_it_is_scored_on(seed):
    random = np.random.default_rng(seed)
    samples = invent(random, 90) + invent(random, 40, labelled=False)
    subjects = {sample.id: {f"p{random.integers(50)}"} for sample in samples}
    dataset, splits = Dataset(Path(), samples), draw(samples, subjects=subjects)

    def who(photos):
        return {name for photo in photos for name in subjects[photo.id]}

    scored = {fold: splits.scored(dataset, fold) for fold in [*splits.folds, FINAL]}
    assert list(scored) == ["0", "1", "2", "3", "4", FINAL]
    assert all(scored.values())
    assert sum(map(len, scored.values())) == 90
    for fold, photos in scored.items():
        labelled, unlabelled = splits.training(dataset, fold)
        assert unlabelled
        assert not who(labelled + unlabelled) & who(photos + scored[FINAL])


@pytest.mark.parametrize("seed", range(10))
def test_growth_moves_no_photo_across_the_holdout(seed):
    random = np.random.default_rng(seed)
    samples, subjects, splits = [], {}, None
    for count in (12, 1, 5, 60):
        new, known = invent(random, count), {sample.id for sample in samples}
        subjects |= {sample.id: {f"p{random.integers(60)}"} for sample in new}
        samples = samples[1:] + new
        earlier, splits = splits, draw(samples, splits, subjects)
        if earlier and (kept := held_out(earlier) & splits.split.keys()):
            assert held_out(splits) & known == kept


def test_the_holdout_follows_fingerprints_and_its_setting():
    samples = invent(np.random.default_rng(0), 200)
    splits = None
    for share in (0.15, 0.3, 0):
        splits = draw(samples, splits, holdout=share)
        assert held_out(splits) == {s.id for s in samples if int(s.id, 16) / 16**16 < share}


def test_large_groups_are_not_held_out_more_often():
    samples = invent(np.random.default_rng(0), 2000)
    subjects = {sample.id: {f"p{index // 8}"} for index, sample in enumerate(samples)}
    assert len(held_out(draw(samples, subjects=subjects))) == pytest.approx(300, abs=120)


@pytest.mark.parametrize("count", [6, 7, 20])
def test_small_datasets_fill_every_split(count):
    for seed in range(15):
        splits = draw(invent(np.random.default_rng(seed), count))
        assert set(splits.split.values()) == {HOLDOUT, *"01234"}


def test_too_few_photos_are_explained():
    samples = invent(np.random.default_rng(0), 5)
    with pytest.raises(TonguesegError, match=r"need 6 .* there are 5"):
        draw(samples)
    assert draw(samples[:1], folds=0, holdout=0).folds == []


def test_folds_are_balanced_by_source_and_a_source_can_be_held_out():
    random = np.random.default_rng(0)
    samples = invent(random, 53, "x/a") + invent(random, 12, "x/b") + invent(random, 9, "x/c")
    splits = draw(samples, holdout_source="c")
    assert held_out(splits) == {sample.id for sample in samples[-9:]}
    for origin in ("x/a", "x/b"):
        sizes = Counter(splits.split[s.id] for s in samples if s.origin == origin).values()
        assert (len(sizes), max(sizes) - min(sizes)) == (5, 1)
    with pytest.raises(TonguesegError, match="x/a, x/b, x/c"):
        draw(samples, holdout_source="d")


def test_copies_are_recognised_and_other_photos_are_not(clinic):
    scenes = [Image.fromarray(draw_scene(seed)[0]) for seed in range(12)]
    known = [copies.likeness(np.asarray(scene)) for scene in scenes[:6]]
    changes = [
        ImageOps.mirror,
        ImageOps.flip,
        lambda image: image.rotate(90, expand=True),
        lambda image: image.resize((100, 130)),
        lambda image: ImageEnhance.Brightness(image).enhance(0.8),
    ]
    for change in changes:
        saved = (load_photo(clinic.save("a.jpg", change(scene), quality=40)) for scene in scenes)
        found = copies.resembles([copies.likeness(photo.pixels) for photo in saved], known)
        assert found.tolist() == [True] * 6 + [False] * 6
    assert not copies.resembles(known, []).any()
    assert copies.resembles([], known).size == 0


def test_a_photo_keeps_its_side_when_it_is_copied_or_re_saved(clinic):
    for seed in range(20):
        clinic.labelled(f"{seed}", seed)
    _, before = run(clinic, holdout=0.4)
    for seed in range(20):
        clinic.photo(f"{seed}.jpg", seed, quality=60)
        clinic.save(f"copy{seed}.jpg", ImageOps.mirror(clinic.picture(seed, (192, 128))))
    group, after = run(clinic, holdout=0.4)
    assert len(set(group.values())) == 20
    for stem, side in before.items():
        assert after[f"copy{stem}"] == after[stem]
        assert (after[stem] == HOLDOUT) == (side == HOLDOUT)


def test_a_photo_that_joins_both_sides_takes_them_out_of_the_holdout(clinic, capsys):
    for seed in range(20):
        clinic.labelled(f"p{seed}_1", seed)
    _, before = run(clinic, subject_pattern=r"^p\d+")
    held = next(stem for stem, side in before.items() if side == HOLDOUT)
    trained = next(stem for stem, side in before.items() if side != HOLDOUT)
    shutil.copy(f"in/{held}.jpg", f"in/{trained}b.jpg")
    _, after = run(clinic, subject_pattern=r"^p\d+")
    assert after[held] == after[trained] != HOLDOUT
    assert f"in/{held}.jpg moved out of the hold-out" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("table", "encoding"),
    [
        ("photo,subject\n001.jpg,li\n002.jpg,li\n003.jpg,wang\n", "utf-8"),
        ("Clinic 2024;\r\n;\r\nPatient ID;File name\r\n7;1\r\n007;2\r\n\r\n8;3\r\n", "utf-8-sig"),
        ("姓名\t文件名\r\n李\tD:\\li\\001.JPG\r\n李 \tli/002\r\n王\t003.jpg\r\n", "utf-16"),
        ("照片,患者\n001.jpg,李明\n002.jpg,李明\n003.jpg,王芳\n", "gbk"),
    ],
)
def test_subjects_from_a_table_or_folders(clinic, table, encoding):
    for seed, stem in enumerate(["li/001", "li/002", "wang/003"]):
        clinic.labelled(stem, seed)
    clinic.write("../subjects.csv", table, encoding)
    for way in ({"subject_table": "subjects.csv"}, {"subject_folders": True}):
        group, _ = run(clinic, folds=0, **way)
        assert group["001"] == group["002"] != group["003"]
    assert "wang" not in Path("splits.csv").read_text()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("photo,subject\na,1\nb,\n", "no subject.*\n.*in/b.jpg"),
        ("photo,subject\na,1\nb,2\na,3\n", "subjects 1 and 3"),
        ("photo,subject\na,1.10E+17\nb,1.10E+17\n", "line 2: a spreadsheet has rounded"),
        ("photo,subject\nx,1\n", "gives no photo a subject"),
        ("a,1\nb,2\n", "column headings"),
    ],
)
def test_a_table_that_could_leak_is_refused(clinic, table, cause):
    clinic.labelled("a")
    clinic.labelled("b", 1)
    clinic.write("../subjects.csv", table)
    with pytest.raises(TonguesegError, match=cause):
        run(clinic, folds=0, subject_table="subjects.csv")


def test_another_file_is_never_overwritten(clinic):
    clinic.labelled()
    clinic.write("../splits.csv", "photo,subject\na,1\n")
    with pytest.raises(TonguesegError, match="not a splits file"):
        run(clinic)


def test_the_first_stored_formats_open_and_newer_ones_do_not(tmp_path):
    dataset, splits = Dataset.load(STORED / "dataset"), Splits.load(STORED / "splits.csv")
    assert [len(part) for part in splits.training(dataset, FINAL)] == [2, 1]
    for sample in dataset.samples:
        likeness = copies.likeness(load_photo(sample.image).pixels)
        assert copies.resembles([likeness], [sample.likeness]).all()

    shutil.copytree(STORED, newer := tmp_path / "newer")
    (newer / "dataset/dataset.json").write_text('{"format": 99}')
    (newer / "splits.csv").write_text("id,format\na,99\n")
    with pytest.raises(TonguesegError, match="format version 99"):
        Dataset.load(newer / "dataset")
    with pytest.raises(TonguesegError, match="format version 99"):
        Splits.load(newer / "splits.csv")
