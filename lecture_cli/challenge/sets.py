"""Work out a student's five tables from the key's secret and the set's number.

With tables.py, this is what a key of version 2 means. Any change to its numbers needs a new
version, with this one kept: a test holds the files to their digests.
"""

import numpy as np
from scipy.special import expit, ndtr

from lecture_cli.challenge.tables import ROWS, TEST, TRAIN, Draws, Table, as_csv
from lecture_utils._internal.arguments import Array
from lecture_utils.challenge.answers import FEATURES, LETTERS, TRAPS, row_ids

# The noise variance at the test rows, as a share of the variance of y. Every set has all five, so
# no fixed share is a good estimate. They are dealt at random within each group of traps, where
# missing a trap costs about the same at every share.
NOISE_SHARES = {
    ("subjects", "drift", "useless"): (0.02, 0.05, 0.11),
    ("none", "shift"): (0.27, 0.55),
}
WAVES, RIPPLES = 3, 12  # the frequencies of a truth's two parts
DETAIL = 4  # the ripples' share of those two, over the noise's share of y
TRIES = 32  # truths to choose the most typical from
GAP = 50  # days before the test rows start, or noise could hide the cost of missing the drift


def make_set(secret: str, number: int) -> dict[str, Table]:
    draws = Draws(f"{secret}/2/{number}")
    shares = {
        trap: group[place]
        for traps, group in NOISE_SHARES.items()
        for trap, place in zip(traps, draws.order(f"shares/{traps[0]}", len(traps)))
    }
    traps = [TRAPS[place] for place in draws.order("traps", len(TRAPS))]
    return {
        letter: _table(Draws(f"{draws.seed}/{letter}"), number, trap, shares[trap])
        for letter, trap in zip(LETTERS, traps)
    }


def columns(letter: str, table: Table) -> tuple[dict[str, Array], dict[str, Array]]:
    """Return all that a student sees of a table: its training columns and its test columns."""
    both = {"subject": table.subject, "day": table.day, **dict(zip(FEATURES, table.x.T))}
    train, test = ({name: x[rows] for name, x in both.items()} for rows in (TRAIN, TEST))
    return train | {"y": table.y[TRAIN]}, {"row": np.array(row_ids(letter))} | test


def files(tables: dict[str, Table]) -> dict[str, bytes]:
    """Every value in a column has the same width, so a file's size says nothing of its trap."""
    return {
        f"{letter}-{name}.csv": as_csv(
            {title: ("%d" if x.dtype.kind == "i" else "%.1f", x) for title, x in part.items()}
        )
        for letter, table in tables.items()
        for name, part in zip(["train", "test"], columns(letter, table))
    }


def _table(draws: Draws, number: int, trap: str, share: float) -> Table:
    day, who = draws.visits()
    day[TEST] += GAP
    x, useful, hidden = _features(draws, trap, who)
    signal = _signal(draws, hidden, day, trap, share)
    trend = (trap == "drift") * np.sign(draws.normal("sign")) * 1.2 * (day - 250) / 300

    noise = np.ones(ROWS)
    if trap == "shift":  # the test rows come from where y is hardest to predict
        noise = 0.08 + 0.92 * expit(10 * (hidden[:, 0] - 0.45))
    noise *= share * (signal + trend)[TRAIN].var() / (1 - share * noise[TRAIN].mean())
    errors = np.sqrt(noise) * draws.by_subject("y", who, 1, 0.7 * (trap == "subjects"))[:, 0]

    center, scale = 450 + 200 * draws.uniform("center"), 15 + 25 * draws.uniform("scale")
    means = center + scale * (signal + trend)
    y = np.clip(means + scale * errors, 100, 999).round(1)
    subject = 1000 * number + 1 + who  # so that the notebook can tell which set a file is from
    return Table(
        trap, subject, day.astype(int), x, y, useful, hidden, scale * trend, means, scale**2 * noise
    )


def _features(draws: Draws, trap: str, who: Array) -> tuple[Array, Array, Array]:
    """Return x, its useful columns, and the two mixtures of them that matter."""
    width, lasting = len(FEATURES), 0.9995 * (trap == "subjects")
    # Uniform, since a few far-out rows would make the true MSE a matter of luck.
    places = ndtr(draws.by_subject("quantities", who, width, lasting))
    if trap == "shift":
        places[TEST, 0] = 0.7 + 0.3 * places[TEST, 0]
    readings, mixing = (places - 0.5) * 12**0.5, np.eye(2, width)
    if trap != "useless":  # each column reads two quantities, mixed at its own angle
        angles = np.pi * np.arange(width) / width
        mixing = np.array([np.cos(angles), np.sin(angles)])
        readings = readings[:, :2] @ mixing + 0.045 * draws.by_subject("x", who, width, lasting)
    order, signs = draws.order("columns", width), np.sign(draws.normal("signs", width))
    x, mixing = (50 + 10 * signs * readings[:, order]).round(1), signs * mixing[:, order]
    hidden = (x - 50) / 10 @ mixing.T / (mixing[0] ** 2).sum()
    return x, np.flatnonzero(mixing.any(axis=0)), hidden


def _waves(draws: Draws, hidden: Array, frequency: float) -> Array:
    """Return TRIES sums of four waves, each with variance 1."""
    directions = np.pi * (draws.uniform("direction", TRIES, 1) + np.arange(4) / 4)
    lengths = frequency * (0.9 + 0.2 * draws.uniform("frequency", TRIES, 4))
    waves = np.stack([lengths * np.cos(directions), lengths * np.sin(directions)], axis=1)
    sums = np.sin(hidden @ waves + 2 * np.pi * draws.uniform("phase", TRIES, 1, 4)).sum(axis=2)
    return sums / sums[:, TRAIN].std(axis=1, keepdims=True)


def _signal(draws: Draws, hidden: Array, day: Array, trap: str, share: float) -> Array:
    """Waves, ripples, and a plane that lets a correlation show the useful columns. Variance 1.

    The ripples stand well above the noise. So even a smooth fit must be flexible to be good, and
    its training error misleads. The two noisy tables have none: there, careless work would earn
    more at one share than at the other.

    By chance a truth may vary less at the test rows, or seem to have a trend in the day. That
    would make some students' work easier, so take the one that does least of both.
    """
    points = hidden / 2 if trap == "subjects" else hidden  # a quarter as many different ones
    waves = _waves(draws, points, WAVES)
    ripples = _waves(Draws(f"{draws.seed}/ripples"), points, RIPPLES)
    fine = DETAIL * share * (share < 0.2)
    signals = 0.87 * ((1 - fine) ** 0.5 * waves + fine**0.5 * ripples)
    signals += 0.35 * np.sign(draws.normal("plane", TRIES, 2)) @ hidden.T
    known = signals[:, TRAIN]
    signals = (signals - known.mean(axis=1, keepdims=True)) / known.std(axis=1, keepdims=True)

    unequal = np.log(signals[:, TEST].std(axis=1))
    days = (day[TRAIN] - day[TRAIN].mean()) / day[TRAIN].std()
    correlation = (signals[:, TRAIN] * days).mean(axis=1)
    return signals[np.argmin((unequal / 0.1) ** 2 + (correlation / 0.01) ** 2)]
