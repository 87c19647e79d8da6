"""`ladera mark` on a class of 35 in Moodle's zip, as a whole command."""

import subprocess
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from core.base.notation import duration
from tests.benchmarks.timing import best_seconds, report
from tests.core.grading.simulated_class import assigned, sent, zipped


def measure():
    with TemporaryDirectory() as name:
        with redirect_stdout(sys.stderr):
            master, copy = assigned(folder := Path(name))
        (moodle := folder / "moodle.zip").write_bytes(zipped(sent(copy)))
        for work, options, target in (
            ("Checking 35 hand-ins", [], "under 5 s"),
            ("The same, with the gradebook and the PDFs", ["--out", folder / "marks"], ""),
        ):
            command = [sys.executable, "main.py", "mark", master, moodle, *options]
            run = partial(subprocess.run, command, check=True, capture_output=True)
            report(work, duration(best_seconds(run, 3)), target=target)
