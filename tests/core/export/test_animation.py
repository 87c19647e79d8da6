import io
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

from core.base.palette import COLOURS
from core.export import animation
from core.export.animation import Playback, schedule, write_animation
from core.export.gif import GifWriter, palette_for
from core.figures.common.page import styled
from core.figures.common.scene import scene_of
from core.figures.runs.contour_map import ContourMap
from core.studies.runs.timeline import Timeline
from tests.core.export.test_sheet import BOWL, RUN
from tests.core.figures.reading import pixel_at, scene


def decoded(file):
    with Image.open(file) as gif:
        frames = [
            (np.array(frame.convert("RGB")), frame.info["duration"])
            for frame in ImageSequence.Iterator(gif)
        ]
    return zip(*frames, strict=True)


@pytest.fixture(scope="module")
def playback():
    shown = scene(BOWL, f"{RUN}\nmax_iterations = 4")
    return Playback(ContourMap, shown, Timeline.of(shown.runs), speed=2)


def test_frames_come_back_exactly_with_their_times():
    random = np.random.default_rng(0)
    colours = random.integers(0, 2**24, 60).astype(np.uint32) | 0xFF000000
    frames = [random.choice(colours, (20, 30))]
    for _ in range(6):
        frames.append(frames[-1].copy())
        frames[-1][random.integers(20), random.integers(30) :] = random.choice(colours)
    writer = GifWriter(file := io.BytesIO(), palette_for(frames))
    for frame in [frames[0], *frames]:
        writer.add(frame)
        writer.wait(7)
    writer.finish()
    pictures, times = decoded(file)
    np.testing.assert_array_equal(pictures, np.array(frames)[..., None].view(np.uint8)[..., :3])
    assert times == (140, *[70] * 6)


def test_the_gif_draws_each_iterate_at_its_time_and_nothing_else_changes(playback, tmp_path):
    write_animation(playback, tmp_path / "a.gif")
    pictures, times = decoded(tmp_path / "a.gif")
    # Two steps a second, at twice the speed; then the last frame is held.
    assert sum(times) == 1000 + 1500
    with styled():
        axes = animation._Camera(playback)._sheet.plot.axes
    height, begins = len(pictures[0]), np.cumsum([0, *times[:-1]])
    iterates = [pixel_at(axes, 0.8**k, 0.4**k) for k in range(5)]
    for k in range(5):
        picture = pictures[np.searchsorted(begins, 250 * k, "right") - 1]
        reached = [
            "#" + picture[int(height - y), int(x)].tobytes().hex() == COLOURS[0]
            for x, y in iterates
        ]
        assert reached[k]
        assert not any(reached[k + 1 :])
    rows, columns = np.nonzero((np.array(pictures) != pictures[0]).any(axis=(0, 3)))
    is_counter = rows < 30
    assert is_counter.any()
    low, high = np.min(iterates, axis=0) - 14, np.max(iterates, axis=0) + 14
    changed = np.column_stack([columns, height - rows])[~is_counter]
    assert ((low <= changed) & (changed <= high)).all()


@pytest.mark.parametrize("speed", [0.1, 1, 4])
@pytest.mark.parametrize("timeline", [Timeline(0), Timeline(7), Timeline(10**8, log=True)])
def test_frames_are_bounded_and_paced_like_playback(timeline, speed):
    cursors, stays = zip(*schedule(timeline, speed, 240), strict=True)
    assert len(cursors) <= 240
    assert (cursors[0], cursors[-1]) == (0, math.inf)
    assert min(stays) >= 5
    total = 100 * min(12, max(timeline.last, 1) / 2) / speed
    shares = np.cumsum([0, *stays[:-2]]) / total
    np.testing.assert_allclose(timeline.fraction(np.array(cursors[:-1])), shares, atol=1 / total)


def test_a_gif_that_would_be_too_large_loses_frames_but_not_time(playback, tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "MOST_BYTES", 1000)
    write_animation(playback, tmp_path / "a.gif")
    _, times = decoded(tmp_path / "a.gif")
    assert len(times) <= 3
    assert sum(times) == 1000 + 1500


def test_a_plane_that_travels_with_its_run_travels_in_the_gif(tmp_path):
    runs = scene(
        'kind = "formula"\nformula = "(x - z)^2 + y^4 + z^2"',
        "method = 'steepest-descent'\nrate = 0.1\nstart = [1, 1, 2]\nmax_iterations = 2",
    ).runs
    shown = scene_of(replace(runs, experiment=runs.experiment.with_plane("slice")))
    playback = Playback(ContourMap, shown, Timeline.of(runs), speed=4)
    with styled():
        camera = animation._Camera(playback)
        first = camera.frame(0)
        assert camera._sheet.plot.scene.view.plane.point[2] == 2
        assert (camera.frame(1) != first).mean() > 0.05
        assert camera._sheet.plot.scene.view.plane.point[2] == pytest.approx(2 - 0.1 * 6)
