"""Who is in each photo, from its name, its folder or a table."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from tongueseg.data import layout
from tongueseg.data.dataset import Sample
from tongueseg.data.labels import fold
from tongueseg.data.problems import BadFile
from tongueseg.data.readers import exported
from tongueseg.data.settings import SplitSettings
from tongueseg.data.summary import listed
from tongueseg.data.text import read_text
from tongueseg.errors import TonguesegError

PHOTO_HEADING = re.compile(
    r"(file|photo|image|picture|source|path)s?(file)?(name|path|id)?|(文件|照片|图片|图像)(名|名称)?"
)
# An id is preferred to a name, which two patients may share.
SUBJECT_HEADINGS = (
    re.compile(
        r"(subject|patient|person|participant)(id|no|number)|(患者|病人|受试者)(编号|id)|病历号"
    ),
    re.compile(r"subject|patient|person|participant|患者|病人|受试者"),
    re.compile(r"(subject|patient|person|participant)name|(患者|病人)?姓名"),
)
# The end of a path -> the subject of each row that ends so, and whether that is all of its path.
Table = dict[tuple[str, ...], set[tuple[str, bool]]]


def find_subjects(samples: Sequence[Sample], settings: SplitSettings) -> dict[str, set[str]]:
    """Each photo's subjects, by id: one for each way of telling that is set and knows it."""
    ways: dict[str, Callable[[Sample], str | None]] = {}
    if settings.subject_pattern:
        ways["subject_pattern"] = partial(_from_name, re.compile(settings.subject_pattern, re.I))
    if settings.subject_folders:
        ways["subject_folders"] = _from_folder
    if settings.subject_table:
        ways["subject_table"] = partial(_from_table, _read_table(settings.subject_table))

    subjects: dict[str, set[str]] = defaultdict(set)
    for setting, way in ways.items():
        found = {sample.id: subject for sample in samples if (subject := way(sample))}
        if not found:
            raise TonguesegError(
                f"split.{setting} gives no photo a subject. The photos are called:"
                + listed((sample.source for sample in samples), 3)
            )
        for key, subject in found.items():
            subjects[key].add(_plain(subject))

    # A public source may name nobody. A source that names only some would leak the rest.
    naming = {sample.origin for sample in samples if sample.id in subjects}
    if missing := [s.source for s in samples if s.origin in naming and s.id not in subjects]:
        raise TonguesegError(
            f"These photos have no subject by split.{' or split.'.join(ways)}, though others in "
            "their source do. Give them one, or move them to a source of their own:"
            + listed(sorted(missing))
        )
    return dict(subjects)


def _path(source: str) -> PurePosixPath:
    path = PurePosixPath(source.replace("\\", "/"))
    if path.name == exported.PHOTO and path.parent.name:
        return path.parent.with_name(exported.original_name(path.parent.name) + path.suffix)
    return path


def _from_name(pattern: re.Pattern[str], sample: Sample) -> str | None:
    path = _path(sample.source)
    match = pattern.search(path.stem) or pattern.search(path.name)
    return match[1 if pattern.groups else 0] if match else None


def _from_folder(sample: Sample) -> str | None:
    folders = _path(sample.source).parts[len(_path(sample.origin).parts) : -1]
    return next((folder for folder in folders if not layout.is_structural(folder)), None)


def _from_table(table: Table, sample: Sample) -> str | None:
    key = _key(str(_path(sample.source)))
    # The row that agrees with most of the path wins.
    for start in range(len(key)):
        reaches_source = start <= len(_path(sample.origin).parts)
        rows = table.get(key[start:], ())
        if subjects := {subject for subject, whole in rows if whole or reaches_source}:
            if len(subjects) > 1:
                raise TonguesegError(
                    f"split.subject_table gives {sample.source} the subjects "
                    f"{' and '.join(sorted(subjects))}. Correct it, or add the photos' folders."
                )
            return next(iter(subjects))
    return None


def _read_table(name: str) -> Table:
    table: Table = defaultdict(set)
    try:
        for photo, subject in _rows(read_text(Path(name).expanduser())):
            key = _key(photo)
            for start in range(len(key)):
                table[key[start:]].add((_plain(subject), start == 0))
    except OSError as error:
        raise TonguesegError(f"split.subject_table: {name}: {error.strerror}.") from error
    except (BadFile, csv.Error) as error:
        raise TonguesegError(f"split.subject_table: {name} {error}") from None
    return table


def _rows(text: str) -> Iterator[tuple[str, str]]:
    """The photo and subject of each row under the headings, which a title may precede."""
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        if columns := next(filter(None, map(_columns, rows)), None):
            break
    else:
        raise BadFile('needs the column headings "photo" and "subject", in a CSV file.')
    for row in rows:
        photo, subject = (row[column].strip() if column < len(row) else "" for column in columns)
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", subject):
            raise BadFile(
                f"line {rows.line_num}: a spreadsheet has rounded the subject to {subject}. "
                "Format the column as text and enter it again."
            )
        if photo and subject:
            yield photo, subject


def _columns(row: list[str]) -> tuple[int, int] | None:
    headings = [re.sub(r"[\W_]", "", fold(cell)) for cell in row]
    photos = [i for i, heading in enumerate(headings) if PHOTO_HEADING.fullmatch(heading)]
    subjects = [
        i for kind in SUBJECT_HEADINGS for i, name in enumerate(headings) if kind.fullmatch(name)
    ]
    return (photos[0], subjects[0]) if photos and subjects else None


def _key(path: str) -> tuple[str, ...]:
    without_suffix = layout.PHOTO_ENDING.sub("", fold(path).removesuffix(".json"))
    return tuple(map(_plain, re.split(r"[/\\]+", without_suffix)))


def _plain(name: str) -> str:
    """A spreadsheet turns 007 into 7 or 7.0."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", fold(name))
