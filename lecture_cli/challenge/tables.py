"""A table with its hidden truth, and the random numbers that it is made from."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from lecture_utils._internal.arguments import Array
from lecture_utils.challenge.scoring import Truth
from lecture_utils.knn import knn_regress

SUBJECTS, TRAIN_SUBJECTS, VISITS = 650, 400, 4
ROWS = SUBJECTS * VISITS
TRAIN, TEST = slice(TRAIN_SUBJECTS * VISITS), slice(TRAIN_SUBJECTS * VISITS, None)
KS = [3, 5, 8, 12, 18, 27, 40]  # those that the reference chooses from


@dataclass(frozen=True)
class Table:
    """Each array has the training rows and then the test rows, in the order of their files."""

    trap: str
    subject: Array
    day: Array
    x: Array
    y: Array  # for the test rows it is never shown or used
    useful: Array  # the columns of x that matter
    hidden: Array  # the two mixtures of those columns on which the truth depends
    trend: Array  # the part of the truth that comes from the day
    means: Array  # of y, given x and the day
    noise: Array  # the variance of y about its mean, for a new subject

    @cached_property
    def truth(self) -> Truth:
        """Its reference is KNN that is told the useful columns, any trend, and the best K."""
        truth = Truth(self.trap, self.means[TEST], float(self.noise[TEST].mean()), math.nan)
        x, y = self.x[:, self.useful], self.y - self.trend
        fits = knn_regress(x[TRAIN], y[TRAIN], x[TEST], KS) + self.trend[TEST]
        return replace(truth, reference=min(map(truth.mse, fits)))


@dataclass(frozen=True)
class Draws:
    """Random numbers from a hash, since NumPy does not promise the same in its next version."""

    seed: str

    def uniform(self, purpose: str, *shape: int) -> Array:
        stream = hashlib.shake_256(f"{self.seed}/{purpose}".encode())
        whole = np.frombuffer(stream.digest(4 * math.prod(shape)), "<u4")
        return (whole.reshape(shape) + 0.5) / 2**32

    def normal(self, purpose: str, *shape: int) -> Array:
        return ndtri(self.uniform(purpose, *shape))

    def order(self, purpose: str, count: int) -> Array:
        return np.argsort(self.uniform(purpose, count), kind="stable")

    def visits(self) -> tuple[Array, Array]:
        """Return each row's day, in order, and its subject. Test rows are later and new in both."""
        is_test = np.arange(ROWS) >= TRAIN.stop
        span = np.where(is_test, 100, 300) * self.uniform("day", ROWS)
        day = np.floor(np.where(is_test, 400, 100) + span)
        order = np.argsort(day, kind="stable")
        return day[order], order // VISITS

    def by_subject(self, purpose: str, who: Array, columns: int, lasting: float) -> Array:
        """Standard normal, with the share `lasting` of the variance staying with the subject."""
        usual = self.normal(f"usual {purpose}", SUBJECTS, columns)[who]
        return lasting**0.5 * usual + (1 - lasting) ** 0.5 * self.normal(purpose, ROWS, columns)


def as_csv(columns: dict[str, tuple[str, Array]]) -> bytes:
    """Write columns, each given with its format."""
    formats, values = zip(*columns.values())
    row_format, rows = ",".join(formats), np.column_stack(values).tolist()
    return "\n".join([",".join(columns), *(row_format % tuple(x) for x in rows), ""]).encode()


def folder_of(number: int) -> str:
    return f"set-{number:02}"
