"""Each folder in `cases` is a source with its one mask, or the words of its refusal."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tongueseg.data.dataset import read_mask
from tongueseg.data.settings import DataSettings
from tongueseg.errors import TonguesegError
from tongueseg.stages.prepare import prepare

pytestmark = pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")
CASES = Path(__file__).parent / "cases"


def cases_with(answer):
    return sorted(path.parent.name for path in CASES.glob(f"*/{answer}"))


@pytest.mark.parametrize("case", cases_with("expected.png"))
def test_gives_the_expected_mask(case, tmp_path):
    dataset = prepare(DataSettings(sources=[str(CASES / case / "input")]), tmp_path / "out")
    (sample,) = dataset.samples
    assert np.array_equal(read_mask(sample.mask), Image.open(CASES / case / "expected.png"))


@pytest.mark.parametrize("case", cases_with("error.txt"))
def test_refuses_by_name_and_leaves_nothing(case, tmp_path, monkeypatch):
    monkeypatch.chdir(CASES / case)
    with pytest.raises(TonguesegError) as refusal:
        prepare(DataSettings(sources=["input"]), tmp_path / "out")
    for word in Path("error.txt").read_text().splitlines():
        assert word in str(refusal.value)
    assert not list(tmp_path.iterdir())
