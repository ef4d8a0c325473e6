"""Work out a set and its truth from the key's secret and the set's number.

This file is what a key of version 1 means. Any change to its numbers needs a new version, with
this one kept: a test holds the files to their digests.
"""

import hashlib
import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri

from lecture_utils._internal.arguments import Array

TRAPS = "none", "subjects", "drift", "shift", "useless"
FEATURES = [f"x{j}" for j in range(1, 9)]
SUBJECTS, TRAIN_SUBJECTS, VISITS = 650, 400, 4
TRAIN, TEST = slice(TRAIN_SUBJECTS * VISITS), slice(TRAIN_SUBJECTS * VISITS, None)
MOST_SETS = 9999


@dataclass(frozen=True)
class Set:
    """Each array has the training rows and then the test rows, in the order of their files."""

    number: int
    trap: str
    subject: Array
    day: Array
    x: Array
    y: Array  # for the test rows it is never shown or used
    useful: Array  # the columns of x that matter
    hidden: Array  # the two mixtures of those columns on which the truth depends
    trend: Array  # the part of the truth that comes from the day
    truth: Array  # the mean of y, given x and the day
    noise: Array  # the variance of y about it, for a new subject

    @property
    def folder(self) -> str:
        return f"set-{self.number:02}"

    def files(self) -> dict[str, bytes]:
        """Every value in a column has the same width, so a file's size says nothing of its trap."""
        names = ["subject", "day", *FEATURES, "y"]
        formats = ["%d", "%d", *["%.2f"] * len(FEATURES), "%.1f"]
        table = np.column_stack([self.subject, self.day, self.x, self.y])
        files = {}
        for name, rows, end in ("train.csv", TRAIN, None), ("test.csv", TEST, -1):
            row_format = ",".join(formats[:end])
            lines = [",".join(names[:end]), *(row_format % tuple(x) for x in table[rows, :end])]
            files[name] = "\n".join([*lines, ""]).encode()
        return files


def make_set(secret: str, number: int) -> Set:
    def uniform(purpose: str, *shape: int) -> Array:
        # From a hash, since NumPy does not promise the same random numbers in its next version.
        stream = hashlib.shake_256(f"{secret}/{number}/{purpose}".encode())
        whole = np.frombuffer(stream.digest(4 * math.prod(shape)), "<u4")
        return (whole.reshape(shape) + 0.5) / 2**32

    def normal(purpose: str, *shape: int) -> Array:
        return ndtri(uniform(purpose, *shape))

    trap = TRAPS[int(uniform("trap") * len(TRAPS))]
    rows, width = SUBJECTS * VISITS, len(FEATURES)
    is_test = np.arange(rows) >= TRAIN.stop

    # In every set, the test rows are new subjects on later days, and rows are in order of day.
    day = np.floor(np.where(is_test, 400, 100) + np.where(is_test, 100, 300) * uniform("day", rows))
    order = np.argsort(day, kind="stable")
    day, who = day[order], order // VISITS

    def varying(purpose: str, columns: int, lasting: float) -> Array:
        """Standard normal. With repeated subjects, the share `lasting` stays with the subject."""
        share = lasting if trap == "subjects" else 0
        usual = normal(f"usual {purpose}", SUBJECTS, columns)[who]
        return share**0.5 * usual + (1 - share) ** 0.5 * normal(purpose, rows, columns)

    # Each useful column is a noisy reading of two quantities, mixed at its own angle.
    quantities = varying("quantities", 2, 0.999)
    if trap == "shift":
        quantities[TEST, 0] = 1.2 + 0.5 * quantities[TEST, 0]
    count = 2 if trap == "useless" else width
    useful = np.argsort(uniform("columns", width), kind="stable")[:count]
    angles = np.pi * (2 * uniform("angle") + np.arange(count) / count)
    mixing = np.zeros((2, width))
    mixing[:, useful] = 0.98 * np.cos(angles), 0.98 * np.sin(angles)
    readings = quantities @ mixing + np.sqrt(1 - (mixing**2).sum(0)) * varying("x", width, 0.999)
    x = np.clip(50 + 10 * readings, 10, 99).round(2)
    hidden = (x - 50) / 10 @ mixing.T / (mixing[0] ** 2).sum()

    # The truth is a sum of four waves. It is scaled so that every set has as much to predict.
    directions = np.pi * (uniform("direction") + np.arange(4) / 4)
    waves = (0.9 + 0.7 * uniform("frequency", 4)) * [np.cos(directions), np.sin(directions)]
    signal = np.sin(hidden @ waves + 2 * np.pi * uniform("phase", 4)).sum(axis=1)
    signal = (signal - signal.mean()) / signal[TEST].std()
    slope = (trap == "drift") * np.sign(normal("sign")) * (1.15 + 0.15 * uniform("slope")) / 300
    noise = np.full(rows, 0.1 + 0.08 * uniform("noise"))
    if trap == "shift":  # the test rows come from where y is hardest to predict
        noise *= 0.3 + 2.7 * expit(6 * (hidden[:, 0] - 0.7))

    center, scale = 450 + 200 * uniform("center"), 15 + 15 * uniform("scale")
    trend = scale * slope * (day - 250)
    truth, noise = center + scale * signal + trend, scale**2 * noise
    y = np.clip(truth + np.sqrt(noise) * varying("y", 1, 0.7)[:, 0], 100, 999).round(1)
    subject = 1000 * number + 1 + who  # so that the notebook can tell which set a file is from
    return Set(number, trap, subject, day, x, y, np.sort(useful), hidden, trend, truth, noise)
