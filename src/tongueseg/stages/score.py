"""A model's metrics on any labelled folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tongueseg.data.settings import DataSettings
from tongueseg.errors import TonguesegError
from tongueseg.evaluation.metrics import Metrics, summarise
from tongueseg.evaluation.scoring import score_photos
from tongueseg.inference.segmenter import Segmenter
from tongueseg.lineage import unseen
from tongueseg.stages.prepare import prepare


def score(model: str, data: DataSettings, only_unseen: bool = False) -> Metrics:
    """`trained_on` counts the scored photos that the model has seen, and that flatter it."""
    segmenter = Segmenter.load(model, threads=1)
    with TemporaryDirectory(prefix="tongueseg-") as scratch:
        labelled = prepare(data, Path(scratch, "dataset"), quiet=True).labelled
        alone = {sample.id: f"photo {sample.id}" for sample in labelled}
        fresh = unseen(segmenter.card.trained_on, labelled, alone)
        samples = fresh if only_unseen else labelled
        if not samples:
            kind = "unseen labelled" if labelled else "labelled"
            raise TonguesegError(f"There are no {kind} photos in {', '.join(data.sources)}.")
        figures = summarise(score_photos(segmenter, samples, alone))
    return figures | {"trained_on": len(samples) - len(fresh), "demo": segmenter.card.demo}
