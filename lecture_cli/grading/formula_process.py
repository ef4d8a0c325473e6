"""Turn LaTeX into MathML in a process of its own, which may crash or be stopped.

The converter is compiled code. Its time doubles with each unclosed bracket, and deep nesting
overflows its stack. In the grader's own process, either would stop the whole class.
"""

import atexit
import faulthandler
import json
import subprocess
import sys
from contextlib import suppress
from functools import cache

from math_core import LatexError, LatexToMathML

SECONDS = 2  # for one formula. A usual one takes under a millisecond


@cache
def convert(latex: str, displayed: bool) -> str | None:
    """Return the MathML, "" if it is not valid LaTeX, or None if the converter broke down."""
    process = _process()
    assert process.stdin and process.stdout
    with suppress(OSError):
        print(json.dumps([latex, displayed]), file=process.stdin, flush=True)
        if reply := process.stdout.readline():
            return str(json.loads(reply))
    _stop(process)
    _process.cache_clear()
    return None


@cache
def _process() -> "subprocess.Popen[str]":
    command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
    process = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    )
    atexit.register(_stop, process)
    return process


def _stop(process: "subprocess.Popen[str]") -> None:
    with suppress(OSError), process:  # which closes its pipes, and waits
        process.kill()


def _serve() -> None:
    converter = LatexToMathML(allow_unreliable_rendering=True)
    for latex, displayed in map(json.loads, sys.stdin):
        faulthandler.dump_traceback_later(SECONDS, exit=True)  # it can stop compiled code too
        try:
            mathml = converter.convert_with_local_state(latex, displaystyle=displayed)
        except LatexError:
            mathml = ""
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(mathml), flush=True)


if __name__ == "__main__":
    _serve()
