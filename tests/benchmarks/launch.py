"""Launch time, size and memory of the Linux bundle, beside nndesigndemos from PyPI.

Both programs are timed from outside, by watching a virtual screen, and start with an empty home.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.base.notation import duration
from tests.benchmarks.timing import compare, report

ROOT = Path(__file__).resolve().parents[2]
WIDTH, HEIGHT = 1600, 900
REPEATS, REST_SECONDS, PATIENCE_SECONDS = 7, 3, 60

# Rows of blue, green, red and padding.
Screen = NDArray[np.uint8]
Milestones = dict[str, Callable[[Screen], bool]]


def _contour_map(screen: Screen, step: int) -> NDArray[np.int16]:
    middle = screen[HEIGHT // 5 : HEIGHT * 2 // 3 : step, WIDTH // 4 : WIDTH // 2 : step, :3]
    return np.moveaxis(middle.astype(np.int16), 2, 0)


def shows_surface(screen: Screen) -> bool:
    blue, _, red = _contour_map(screen, 8)
    return bool(np.mean(blue - red > 30) > 0.05)


def shows_path(screen: Screen) -> bool:
    """The first and the sixth run are orange, which the surface never is."""
    blue, _, red = _contour_map(screen, 2)
    return shows_surface(screen) and bool(np.sum(red - blue > 150) > 20)


def shows_menu(screen: Screen) -> bool:
    return len(np.unique(screen[::16, ::16, 1])) > 10


@contextmanager
def running(command: list[str], **options: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def launch(command: list[str], milestones: Milestones) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        server = ["Xvfb", "-displayfd", "1", "-fbdir", folder, "-screen", "0"]
        with running([*server, f"{WIDTH}x{HEIGHT}x24"], stdout=subprocess.PIPE) as xvfb:
            display = f":{int(xvfb.stdout.readline())}"
            memory = np.memmap(Path(folder, "Xvfb_screen0"), mode="r")
            screen = memory[-WIDTH * HEIGHT * 4 :].reshape(HEIGHT, WIDTH, 4)
            home = Path(folder, "home")
            home.mkdir()
            settings = {"HOME": str(home), "TMPDIR": folder, "DISPLAY": display, "LANG": "C.UTF-8"}
            began, figures = time.perf_counter(), {}
            with running(command, env=settings | {"PATH": os.defpath}, cwd=home) as program:
                for name, reached in milestones.items():
                    while not reached(screen):
                        late = time.perf_counter() - began > PATIENCE_SECONDS
                        if late or program.poll() is not None:
                            sys.exit(f"{command[0]} never showed its {name}")
                        time.sleep(0.01)
                    figures[name] = time.perf_counter() - began
                time.sleep(REST_SECONDS)
                return figures | {"memory": resident_megabytes(program.pid)}


def resident_megabytes(pid: int) -> float:
    """Of a process and its helpers."""
    own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return own + sum(resident_megabytes(int(n)) for file in lists for n in file.read_text().split())


def megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def install_peer(folder: Path) -> list[str]:
    if not folder.exists():
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", folder]
    subprocess.run([*install, "nndesigndemos==1.3.0"], check=True)
    return [str(folder / "bin" / "python"), "-c", "import nndesigndemos; nndesigndemos.nndtoc()"]


def measure() -> None:
    bundle, peer = ROOT / "dist" / "linux" / "Ladera", ROOT / "build" / "peer"
    if not bundle.exists():
        sys.exit("To time the launch, first run packaging/linux.sh --no-archive")
    programs = (
        ([str(bundle / "ladera")], {"surface": shows_surface, "path": shows_path}),
        (install_peer(peer), {"menu": shows_menu}),
    )
    # In turns, so that both meet the same load. The first round only fills the disk cache.
    rounds = [[launch(*program) for program in programs] for _ in range(REPEATS + 1)][1:]
    ours, theirs = (
        {name: statistics.median(each[name] for each in launches) for name in launches[0]}
        for launches in zip(*rounds, strict=True)
    )
    compare("Launch, to the surface", ours["surface"], "nndesigndemos' menu", theirs["menu"], "2×")
    report("Launch, to the first path", duration(ours["path"]), target="2 s")
    for work, own, other, target in (
        ("Memory at rest", ours["memory"], theirs["memory"], 300),
        ("On disk", megabytes(bundle), megabytes(peer), 400),
    ):
        report(work, f"{own:.0f} MB", f"nndesigndemos, {other:.0f} MB", target=f"{target} MB")
