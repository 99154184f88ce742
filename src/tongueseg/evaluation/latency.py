"""Timing from a decoded photo to its full-size mask."""

import platform
import time
from collections.abc import Callable, Mapping
from functools import partial

import cv2
import numpy as np

from tongueseg.data.demo import draw_scene
from tongueseg.files import available_cores
from tongueseg.inference.segmenter import Segmenter

PHOTO_SIZE = (768, 576)
CALLS_A_TURN = 5


def time_in_turns(
    contenders: Mapping[str, Callable[[], object]], turns: int = 20
) -> dict[str, np.ndarray]:
    """Milliseconds of each call, turns x calls. Taking turns spreads other load evenly."""
    times = {name: np.zeros((turns, CALLS_A_TURN)) for name in contenders}
    for turn in range(turns):
        for name, call in contenders.items():
            call()  # brings its weights back into the processor's cache
            for repeat in range(CALLS_A_TURN):
                began = time.perf_counter()
                call()
                times[name][turn, repeat] = 1000 * (time.perf_counter() - began)
    return times


def time_models(models: Mapping[str, Segmenter], turns: int = 20) -> dict[str, np.ndarray]:
    photo = cv2.resize(draw_scene(1)[0], PHOTO_SIZE)
    return time_in_turns({name: partial(it.predict, photo) for name, it in models.items()}, turns)


def measure_latency(models: Mapping[str, Segmenter]) -> dict[str, dict[str, float]]:
    return {
        name: {
            "median_ms": round(float(np.median(taken)), 3),
            "p95_ms": round(float(np.percentile(taken, 95)), 3),
        }
        for name, taken in time_models(models).items()
    }


def describe_machine() -> str:
    return f"{platform.system()} {platform.machine()}, {available_cores()} cores"
