"""A playback as an animated GIF."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from core.base.files import replacing
from core.export.gif import Frame, GifWriter, palette_for
from core.export.picture_options import PictureOptions
from core.export.sheet import MARGIN, Sheet
from core.figures.common.page import styled
from core.figures.common.plot import Plot
from core.figures.common.scene import RunsScene, Scene
from core.figures.runs.contour_map import ContourMap
from core.figures.runs.surface_3d import Surface
from core.studies.runs.map_grids import GridRequest, MapGrids
from core.studies.runs.timeline import Timeline

WIDTH = 800
# A GIF counts time in hundredths of a second, and viewers slow down very short frames.
SHORTEST_FRAME, LAST_FRAME = 5, 150
# Far fewer where each frame has a background of its own to compute and draw.
MOST_FRAMES, MOST_SCENES = 240, 48
# Frames are left out, evenly, so that the file stays about this small.
MOST_BYTES = 8_000_000
COUNTER_POINTS = 9

# The scene at an iteration, for a plot that playback gives one scene after another.
Scenes = Callable[[float], Any]


@dataclass(frozen=True)
class Playback:
    kind: type[Plot[Any]]
    scene: Any
    timeline: Timeline
    speed: float = 1.0
    scenes: Scenes | None = None


def moves(kind: type[Plot[Any]], scene: Any) -> bool:
    """Whether the plot follows the timeline by itself. A scene that holds more than these,
    such as the Taylor models at a point, is of one moment."""
    return type(scene) in (RunsScene, Scene) and kind.seek is not Plot.seek


def schedule(timeline: Timeline, speed: float, most: int) -> list[tuple[float, int]]:
    """Each frame's iteration, and the hundredths of a second for which it stays."""
    total = 100 * timeline.seconds / speed
    count = max(1, min(int(total / SHORTEST_FRAME), most - 1))
    stays = np.diff(np.rint(np.linspace(0, total, count + 1))).astype(int).tolist()
    frames = [(round(timeline.iteration(k / count), 9), stay) for k, stay in enumerate(stays)]
    return [*frames, (math.inf, LAST_FRAME)]


def _moving_plane(kind: type[Plot[Any]], scene: Any) -> Scenes | None:
    """For a map whose plane travels with its run."""
    if not issubclass(kind, ContourMap | Surface):
        return None
    first, grids = GridRequest.of(scene.runs, scene.selected, 0), MapGrids()
    if first is None or first.row is None:
        return None

    def at(cursor: float) -> Any:
        request = replace(first, row=first.planes.row_at(cursor), is_draft=True)
        return replace(scene, grid=grids.grid(request))

    return at


class _Camera:
    """As in the window, the background is kept, and only what moves is drawn over it."""

    def __init__(self, playback: Playback) -> None:
        scene, self._timeline = playback.scene, playback.timeline
        if isinstance(scene, Scene):
            # The inspector's marks belong to one step.
            scene = replace(scene, overlay=None)
        self.scenes = playback.scenes or _moving_plane(playback.kind, scene)
        sheet = self._sheet = Sheet(playback.kind, scene, PictureOptions(), 1.4 * COUNTER_POINTS)
        sheet.add_legend()
        top = sheet.height - MARGIN - COUNTER_POINTS
        self._counter: Any = sheet.write("", 2 * MARGIN, top, size=COUNTER_POINTS, animated=True)
        # Rounded down, so that the sheet covers every pixel.
        self._pixels = WIDTH, int(WIDTH * sheet.height / sheet.width)
        self._paint()

    def _paint(self) -> None:
        self._renderer: Any = self._sheet.painted(*self._pixels)
        self._background = np.array(self._renderer.buffer_rgba())

    def frame(self, cursor: float) -> Frame:
        plot = self._sheet.plot
        if self.scenes and plot.show(self.scenes(cursor)):
            self._paint()
        pixels = np.asarray(self._renderer.buffer_rgba())
        pixels[:] = self._background
        plot.seek(cursor)
        self._counter.set_text(self._timeline.caption(cursor))
        for artist in (*plot.moving(), self._counter):
            artist.draw(self._renderer)
        return pixels.view("<u4")[..., 0].copy()


def write_animation(playback: Playback, path: Path) -> None:
    with styled(), replacing(path) as file:
        camera = _Camera(playback)
        most = MOST_SCENES if camera.scenes else MOST_FRAMES
        frames = schedule(playback.timeline, playback.speed, most)
        samples = [frames[place][0] for place in (-1, len(frames) // 2, 0)]
        writer = GifWriter(file, palette_for(list(map(camera.frame, samples))))
        for place, (cursor, stay) in enumerate(frames):
            if file.tell() <= MOST_BYTES * place / len(frames) or cursor == math.inf:
                writer.add(camera.frame(cursor))
            writer.wait(stay)
        writer.finish()
