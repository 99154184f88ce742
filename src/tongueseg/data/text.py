"""Text and JSON as people's tools save them."""

import json
from pathlib import Path
from typing import Any

import charset_normalizer

from tongueseg.data.problems import BadFile

MAX_TEXT_BYTES = 256 * 2**20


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
        return json.loads(read_text(path))
    except RecursionError:
        raise BadFile("is nested too deeply to be a label file. Move it elsewhere.") from None
    except ValueError as error:
        raise BadFile(f"is not whole, valid JSON ({error}). Save it again.") from None
