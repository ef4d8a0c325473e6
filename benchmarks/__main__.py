"""Run every benchmark, or those named: python -m benchmarks [NAME ...]"""

import subprocess
import sys

NAMES = [
    "decomposition",
    "scaling",
    "large_knn",
    "splines",
    "run_all",
    "sliders",
    "own_data",
    "related_rows",
    "real_tables",
    "grading",
    "site",
    "challenge",
    "exercise_page",
]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from {', '.join(NAMES)}.")
    for name in sys.argv[1:] or NAMES:
        print(f"\n# {name}", flush=True)
        # A process each, so that no benchmark inherits another's caches or threads.
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
