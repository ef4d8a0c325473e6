"""Random streams, kept apart so that equal seeds never tie two different draws together.

The x's of a sample come from `default_rng(seed)`, and an experiment's repeats from that
generator's children. Every other draw takes a stream named after its purpose.
"""

import zlib

import numpy as np

from .arguments import Array

Seed = int | np.random.Generator


def stream(purpose: str, seed: Seed = 0, *data: Array) -> np.random.Generator:
    """Return a generator that depends on the purpose and the data, as well as on the seed.

    A generator is returned as it is, since it moves on with every draw.
    """
    if isinstance(seed, np.random.Generator):
        return seed
    start = int(np.random.default_rng(seed).integers(2**63))
    return np.random.default_rng([start, zlib.crc32(purpose.encode()), *map(checksum, data)])


def checksum(values: Array) -> int:
    """Return a number that tells arrays apart. Rounding hides processors' last digits."""
    with np.errstate(over="ignore"):
        return zlib.crc32(values.astype(np.float32).tobytes())
