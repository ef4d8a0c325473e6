"""Fast searches, grids, error bars and checks of arguments. A first reading can skip them all."""

from functools import cache
from importlib import import_module


@cache
def installed(module: str) -> bool:
    """Can this be imported? Python in a browser has NumPy, but no SciPy or scikit-learn."""
    try:
        import_module(module)
    except ImportError:
        return False
    return True
