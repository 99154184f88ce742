"""Stage 1: a clinic's folders, as they are, become a checked dataset."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tongueseg.data.conflicts import find_conflicts
from tongueseg.data.dataset import CONTACT_SHEET, IMAGES, MASKS, Dataset, Sample
from tongueseg.data.demo import write_demo
from tongueseg.data.inventory import Inventory
from tongueseg.data.labels import Labels
from tongueseg.data.problems import Problem
from tongueseg.data.readers.formats import read_entries
from tongueseg.data.settings import DataSettings
from tongueseg.data.sources import DESCRIPTION, MANIFEST, Source, is_dataset
from tongueseg.data.store import Stored, discard, store_all, with_lasting_ids
from tongueseg.data.summary import describe, draw_contact_sheet, listed
from tongueseg.errors import TonguesegError
from tongueseg.files import replacing
from tongueseg.progress import track


def prepare(data: DataSettings, out: Path, demo_photos: int = 0, quiet: bool = False) -> Dataset:
    """Without sources, `demo_photos` labelled photos are generated and the dataset is a demo."""
    with TemporaryDirectory(prefix="tongueseg-") as scratch:
        sources = _fetch(data.sources, demo_photos, Path(scratch))
        _check_output(out, sources)
        inventory, labels = Inventory(sources), Labels(data.tongue_labels)
        with replacing(out.resolve()) as draft:
            samples, problems = _convert(inventory, labels, draft)
            _check_result(samples, problems, sources, data.skip_bad)
            dataset = Dataset(draft, with_lasting_ids(samples), not data.sources, problems)
            draw_contact_sheet(dataset)
            dataset.save()
            _carry_over(out, draft)
    dataset = Dataset.load(out)
    if not quiet:
        unread = [inventory.name(path) for path in (*inventory.unread(), *inventory.previews)]
        print(describe(dataset, labels.others, unread))
    return dataset


def _fetch(names: Sequence[str], demo_photos: int, scratch: Path) -> list[Source]:
    if names:
        return [Source.fetch(name, scratch) for name in names]
    if not demo_photos:
        raise TonguesegError("No photos were given. Name their folder in data.sources.")
    write_demo(scratch / "demo", demo_photos)
    return [Source("demo", scratch / "demo")]


def _check_output(out: Path, sources: Sequence[Source]) -> None:
    for source in sources:
        if source.path.is_relative_to(out.resolve()):
            raise TonguesegError(
                f"The output {out} holds the source {source.name}. Choose another."
            )
    if out.exists() and not is_dataset(out) and (out.is_file() or any(out.iterdir())):
        raise TonguesegError(f"{out} exists and is not a dataset. Choose a new or empty folder.")


def _convert(
    inventory: Inventory, labels: Labels, root: Path
) -> tuple[list[Sample], list[Problem]]:
    expected = inventory.estimate_photos()
    results = store_all(read_entries(inventory, labels), inventory, root)
    stored, problems = [], set()
    for result in track(results, "prepare", expected):
        if isinstance(result, Stored):
            stored.append(result)
        else:
            problems.add(result)
    conflicts = find_conflicts(stored)
    # A photo that is labelled alike in two formats is kept once, as the first reader saw it.
    samples: dict[tuple[str, str], Sample] = {}
    for sample in (item.sample for item in stored):
        if sample.id in conflicts or (sample.source, sample.fingerprint) in samples:
            discard(sample)
        else:
            samples[sample.source, sample.fingerprint] = sample
    return list(samples.values()), sorted(problems | set(conflicts.values()))


def _check_result(
    samples: Sequence[Sample], problems: Sequence[Problem], sources: Sequence[Source], skip: bool
) -> None:
    if problems and not (skip and samples):
        advice = (
            "No good photo is left." if skip else "Mend them, or set data.skip_bad (--skip-bad)."
        )
        raise TonguesegError(
            f"Nothing was prepared, because of {len(problems)} problem(s):"
            f"{listed(problems, None)}\n{advice}"
        )
    if not samples:
        raise TonguesegError(f"No photos were found in {', '.join(s.name for s in sources)}.")


def _carry_over(out: Path, draft: Path) -> None:
    """Keep what someone has put in the earlier dataset's folder, such as its splits file."""
    for path in out.iterdir() if out.exists() else ():
        if path.name not in (IMAGES, MASKS, MANIFEST, DESCRIPTION, CONTACT_SHEET):
            (shutil.copytree if path.is_dir() else shutil.copy2)(path, draft / path.name)
