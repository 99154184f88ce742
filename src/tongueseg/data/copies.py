"""Finding copies of a photo, however they were re-saved, resized, mirrored or turned.

A likeness is the photo's 8x8 lowest spatial frequencies, a byte each: less than an 8x8 grey
thumbnail holds. The higher ones are boosted, so that the differences between two people outweigh
the chin rest that they share.
"""

import re
from collections.abc import Sequence

import cv2
import numpy as np

SIDE = 8
LIKENESS = re.compile(f"[0-9a-f]{{{2 * SIDE * SIDE}}}")
DECODE_AT_LEAST = 128
BOOST = np.hypot(*np.indices((SIDE, SIDE))) ** 1.5
# Between likenesses of length 1. On real photos, copies are within 0.1 of their original, and two
# people in one chin rest are at least 0.25 apart.
MAX_DISTANCE = 0.15
# Two likenesses are compared only if, in some table, they fall on the same side of every plane.
TABLES, PLANES = 32, 32


def likeness(pixels: np.ndarray) -> str:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey, (8 * SIDE, 8 * SIDE), interpolation=cv2.INTER_AREA)
    frequencies = cv2.dct(small.astype(float))[:SIDE, :SIDE] * BOOST
    scaled = frequencies * 127 / max(abs(frequencies).max(), 1)
    return np.rint(scaled).astype(np.int8).tobytes().hex()


def resembles(likenesses: Sequence[str], known_likenesses: Sequence[str]) -> np.ndarray:
    """For each likeness, whether it is that of a copy of a known photo."""
    found = np.zeros(len(likenesses), bool)
    found[matches(likenesses, known_likenesses)[:, 0]] = True
    return found


def copy_pairs(likenesses: Sequence[str]) -> np.ndarray:
    """Index pairs, the lower first, of the photos that are copies of each other."""
    pairs = np.sort(matches(likenesses, likenesses), axis=1)
    return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)


def matches(likenesses: Sequence[str], known_likenesses: Sequence[str]) -> np.ndarray:
    """Index pairs, one index into each list, within MAX_DISTANCE. Not all pairs are compared."""
    wanted, known = _vectors(likenesses), _turned(_vectors(known_likenesses))
    count = max(len(known_likenesses), 1)
    found = np.empty(0, np.int64)
    for wanted_keys, known_keys in zip(_keys(wanted).T, _keys(known).T, strict=True):
        left, right = _equal_keys(wanted_keys, known_keys)
        close = np.linalg.norm(wanted[left] - known[right], axis=1) <= MAX_DISTANCE
        found = np.union1d(found, left[close] * count + right[close] % count)
    return np.column_stack(np.divmod(found, count))


def _vectors(likenesses: Sequence[str]) -> np.ndarray:
    packed = np.frombuffer(bytes.fromhex("".join(likenesses)), np.int8)
    vectors = packed.reshape(len(likenesses), SIDE * SIDE).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)


def _turned(vectors: np.ndarray) -> np.ndarray:
    """All eight orientations, one after another. Mirroring negates the odd frequencies."""
    mirror = np.resize(np.array([1, -1], np.float32), SIDE)
    grids = vectors.reshape(-1, SIDE, SIDE)
    grids = np.concatenate([grids, grids * mirror])
    grids = np.concatenate([grids, grids * mirror[:, None]])
    return np.concatenate([grids, grids.transpose(0, 2, 1)]).reshape(-1, SIDE * SIDE)


def _keys(vectors: np.ndarray) -> np.ndarray:
    """For each vector and table, the side of each of the table's planes that it falls on."""
    planes = np.random.default_rng(0).standard_normal((SIDE * SIDE, TABLES * PLANES), np.float32)
    batches = np.array_split(vectors, len(vectors) // 1024 + 1)
    sides = [np.packbits(batch @ planes > 0, axis=1) for batch in batches]
    return np.concatenate(sides).view(np.uint32)


def _equal_keys(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of indices at which the two arrays hold the same key."""
    order = np.argsort(right)
    ordered = right[order]
    first = np.searchsorted(ordered, left)
    counts = np.searchsorted(ordered, left, side="right") - first
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.repeat(np.arange(len(left)), counts), order[np.repeat(first, counts) + within]
