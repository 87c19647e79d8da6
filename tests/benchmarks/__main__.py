"""Prints speeds as a Markdown table: uv run --group peers python -m tests.benchmarks [PART ...]"""

import os
import sys
from importlib import import_module

PARTS = (
    "engine",
    "multistart",
    "basins",
    "training",
    "large",
    "comparison",
    "scaling",
    "features",
    "library",
    "rule",
    "marking",
    "window",
    "turned_rate",
    "launch",
)

if __name__ == "__main__":
    # As main.py does. Peers that need more threads run in a process of their own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    print("| Work | Ladera | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        import_module(f"tests.benchmarks.{part}").measure()
