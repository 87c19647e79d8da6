import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image

from core.base.errors import InputError
from core.cli.main import main
from core.export.picture_options import PRESETS, PictureOptions
from core.export.pictures import illustrations
from core.export.sheet import Sheet, draw_sheet
from core.figures.common.page import styled
from core.figures.runs.contour_map import ContourMap
from core.figures.runs.learning_curves import LearningCurves
from core.lab.examples import example_at
from core.lab.homes import Home
from core.lab.model import Lab
from core.studies.lab_results import LabResults
from tests.core.figures.reading import book, scene

BOWL = 'kind = "formula"\nformula = "x^2 + 3y^2"'
RUN = "method = 'steepest-descent'\nrate = 0.1\nstart = [1, 1]"


@pytest.fixture(scope="module")
def bowl():
    return scene(BOWL, RUN)


def frozen(kind, shown, options):
    with styled():
        sheet = Sheet(kind, shown, options)
        sheet.freeze(np.inf)
        return sheet, sheet.painted(*options.pixels(sheet.centimetres))


@pytest.mark.parametrize("font_size", [6, 14])
def test_every_format_has_the_size_asked_for(bowl, font_size):
    options = PictureOptions((12.7, 10.16), font_size, 150, "A title")
    png, svg, pdf = (draw_sheet(ContourMap, bowl, name, options) for name in ("png", "svg", "pdf"))
    image = Image.open(io.BytesIO(png))
    assert image.size == (750, 600)
    assert image.info["dpi"] == pytest.approx((150, 150), abs=0.1)
    root = ElementTree.fromstring(svg)
    assert (root.get("width"), root.get("height")) == ("12.7cm", "10.16cm")
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf)
    assert list(map(float, box.groups())) == pytest.approx([360, 288])


def test_the_font_size_is_in_points_of_the_printed_page(bowl):
    sheet, _ = frozen(LearningCurves, bowl, PictureOptions((20, 12), 16, 144))
    assert sheet.plot.axes.xaxis.label.get_size() * sheet.figure.dpi / 72 == pytest.approx(32, 0.01)


@pytest.mark.parametrize("preset", PRESETS.values(), ids=list(PRESETS))
def test_a_title_is_text_and_nothing_leaves_the_sheet_or_covers_the_plot(preset):
    title = "Costs $5 \\frac{$ <b>&\x00 " + "and more " * 8 + "W" * 50
    shown = scene(BOWL, *(f"{RUN}\nname = '_{'long ' * 14}{k}'" for k in range(3)))
    sheet, renderer = frozen(
        ContourMap, shown, PictureOptions(preset.size, preset.font_size, 100, title)
    )
    (legend,), titles = sheet.figure.legends, sheet.figure.texts
    assert titles[0].get_text().startswith("Costs $5 \\frac{$ <b>& and")
    assert [text.get_text()[-1] for text in legend.get_texts()] == ["0", "1", "2"]
    plot = sheet.plot.axes.get_tightbbox(renderer)
    for text in [*titles, *legend.findobj(Text)]:
        box = text.get_window_extent(renderer)
        assert 0 <= box.x0 < box.x1 <= renderer.width
        assert 0 <= box.y0 < box.y1 <= renderer.height
        assert not box.overlaps(plot)
    ElementTree.fromstring(draw_sheet(ContourMap, shown, "svg", sheet.options))


@pytest.mark.parametrize(
    ("choices", "reason"),
    [
        ({"size": (0, 10)}, "Width = 0 cm"),
        ({"size": (10, np.nan)}, "Height"),
        ({"size": (120, 120), "dpi": 1200}, "too many"),
        ({"dpi": 10**6}, "Resolution"),
        ({"font_size": -1}, "Font size"),
        ({"size": (8, 8), "font_size": 40}, "no room"),
        ({"font_size": 72, "dpi": 1200}, "too many"),
        ({"title": "x" * 999}, "at most"),
    ],
)
def test_absurd_choices_are_refused(bowl, choices, reason):
    with pytest.raises(InputError, match=reason):
        draw_sheet(ContourMap, bowl, "png", PictureOptions(**choices))


@pytest.mark.parametrize("home", [Home.SINGLE_LAYER, Home.TABLES])
def test_no_colour_is_left_in_any_grey_figure(home):
    options = PictureOptions(dpi=50, is_grey=True)
    for one in illustrations(LabResults(Lab(experiments=(example_at(home),))), 0):
        sheet, renderer = frozen(one.kind, one.scene(), options)
        assert np.ptp(np.asarray(renderer.buffer_rgba())[..., :3], axis=2).max() <= 1, one.name
        with styled():
            colours = re.findall(rb": #(..)(..)(..)", sheet.as_svg())
        assert colours
        assert all(len(set(colour)) == 1 for colour in colours), one.name


def test_runs_that_share_a_dash_pattern_differ_in_grey():
    sheet, _ = frozen(LearningCurves, scene(BOWL, *[RUN] * 8), PictureOptions(is_grey=True))
    solid = [path.line for path in sheet.plot.paths.by_run.values() if not path.line.is_dashed()]
    greys = sorted(to_rgb(line.get_color())[0] for line in solid)
    assert len(greys) == 3
    assert np.diff(greys).min() > 0.15


def test_each_basin_has_one_grey_which_is_its_legends():
    wells = 'kind = "formula"\nformula = "(x^2 - 1)^2 + (y^2 - 1)^2 + 0.1x + 0.2y"'
    starts = "method = 'steepest-descent'\nrate = 0.02\nstarts = 256\nlow = [-2, -2]\nhigh = [2, 2]"
    results = book(wells, rest=f"[[experiment.multistart]]\n{starts}")
    basins = next(one for one in illustrations(results, 0) if one.kind.key == "basins")
    sheet, _ = frozen(basins.kind, basins.scene(), PictureOptions(is_grey=True))
    pixels = sheet.plot.axes.images[0].get_array()[..., 0] / 255
    greys = [patch.get_facecolor()[0] for patch in sheet.figure.legends[0].get_patches()]
    assert np.diff(greys).min() > 0.15
    # In order of F, which the tilt decides.
    quarters = pixels[:7, :7], pixels[:7, 9:], pixels[9:, :7], pixels[9:, 9:]
    for quarter, grey in zip(quarters, greys, strict=True):
        np.testing.assert_allclose(quarter, grey, atol=0.005)


def test_the_command_line_takes_the_same_choices(tmp_path, capsys):
    lab = tmp_path / "lab.ladera"
    lab.write_text(f"format = 1\n[[experiment]]\n[experiment.problem]\n{BOWL}\n"
                   f"[[experiment.run]]\n{RUN}")  # fmt: skip
    run = ["run", str(lab), "--out", str(tmp_path / "out")]
    assert main([*run, "--figures", "png", "--size", "4x3,5in", "--dpi", "60", "--greyscale"]) == 0
    image = np.asarray(Image.open(next(tmp_path.rglob("map.png"))))
    assert image.shape == (210, 240, 3)
    assert not np.ptp(image, axis=2).any()
    assert main([*run, "--figures", "png", "--size", "big"]) == 2
    assert main([*run, "--dpi", "100"]) == 2
    assert "--figures" in capsys.readouterr().err
