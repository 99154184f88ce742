"""Finding copies of a photo, however they were re-saved, resized, mirrored or turned.

A likeness is the signs of the photo's 16x16 lowest spatial frequencies. Every sign counts the
same, so the fine differences between two people outweigh the chin rest that they share.
"""

from collections.abc import Sequence

import cv2
import numpy as np

SIDE = 16
THUMBNAIL = 64
DECODE_AT_LEAST = 2 * THUMBNAIL
MAX_DIFFERENT_BITS = 32
# Two likenesses are compared only if they agree on all the bits that some table samples.
TABLES, BITS_A_TABLE = 192, 20


def likeness(pixels: np.ndarray) -> str:
    frequencies = cv2.dct(thumbnail(pixels).astype(np.float32))[:SIDE, :SIDE]
    return np.packbits(frequencies > 0).tobytes().hex()


def thumbnail(pixels: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)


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
    """Index pairs, one index into each list, of copies. The time grows with the lists' sum."""
    wanted, known = _words(_signs(likenesses)), _words(_turned(_signs(known_likenesses)))
    random = np.random.default_rng(0)
    weights = random.integers(2**63, size=4, dtype=np.uint64) * 2 + 1
    found = np.empty(0, np.int64)
    for _ in range(TABLES):
        sampled = _words(random.permutation(SIDE * SIDE) < BITS_A_TABLE)
        left, right = _equal_keys((wanted & sampled) @ weights, (known & sampled) @ weights)
        close = np.bitwise_count(wanted[left] ^ known[right]).sum(axis=1) <= MAX_DIFFERENT_BITS
        found = np.union1d(found, left[close] * len(known) + right[close] % len(known_likenesses))
    return np.column_stack(np.divmod(found, max(len(known), 1)))


def _signs(likenesses: Sequence[str]) -> np.ndarray:
    packed = np.frombuffer(bytes.fromhex("".join(likenesses)), np.uint8)
    return np.unpackbits(packed).reshape(-1, SIDE, SIDE)


def _turned(signs: np.ndarray) -> np.ndarray:
    """All eight orientations, one after another. Mirroring negates the odd frequencies."""
    odd = np.arange(SIDE, dtype=np.uint8) % 2
    signs = np.concatenate([signs, signs ^ odd])
    signs = np.concatenate([signs, signs ^ odd[:, None]])
    return np.concatenate([signs, signs.transpose(0, 2, 1)])


def _words(signs: np.ndarray) -> np.ndarray:
    return np.packbits(signs.reshape(-1, SIDE * SIDE), axis=1).view(np.uint64)


def _equal_keys(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of indices at which the two arrays hold the same key."""
    order = np.argsort(right)
    first = np.searchsorted(right[order], left)
    counts = np.searchsorted(right[order], left, side="right") - first
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.repeat(np.arange(len(left)), counts), order[np.repeat(first, counts) + within]
