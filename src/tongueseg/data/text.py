"""Text and JSON as people's tools save them."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

import charset_normalizer

from tongueseg.data.problems import BadFile

MAX_TEXT_BYTES = 128 * 2**20
MAX_DEPTH = 32
TOO_DEEP = f"is nested more than {MAX_DEPTH} deep, which no label file is. Move it elsewhere."


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise BadFile(
            f"is larger than {MAX_TEXT_BYTES // 2**20} MB. "
            "Save it without image data, or in several parts."
        )
    text = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "gb18030"]
    ).best()
    if text is None:
        raise BadFile("is not UTF-8, UTF-16 or GBK text. Save it again as UTF-8.")
    return str(text)


def read_document(path: Path) -> Any:
    try:
        document = json.loads(read_text(path))
    except RecursionError:
        raise BadFile(TOO_DEEP) from None
    except ValueError as error:
        raise BadFile(f"is not whole, valid JSON ({error}). Save it again.") from None
    level = [[document]]
    for _ in range(MAX_DEPTH + 1):
        children = chain.from_iterable(c.values() if isinstance(c, dict) else c for c in level)
        if not (level := [child for child in children if type(child) in (list, dict)]):
            return document
    raise BadFile(TOO_DEEP)
