"""How large a file may be."""

MAX_BYTES, MAX_CELLS = 50_000_000, 5_000_000
TOO_LARGE = (
    f"It is too large: the limits are {MAX_BYTES // 10**6} MB and {MAX_CELLS:,} cells. "
    "Save a sample of its rows, or fewer columns."
)
