"""What the user may choose of an exported figure. The dialog and the commands check it alike."""

from dataclasses import dataclass

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.settings.parameters import Number

CM_PER_INCH = 2.54
# A PNG is held whole while it is drawn, at four bytes to a pixel.
MOST_PIXELS = 40_000_000

WIDTH, HEIGHT = (
    Number(key, label, 12.0, low=2.54, high=127, step=0.5, help=N_("With its title and legend."))
    for key, label in (("width", N_("Width")), ("height", N_("Height")))
)
FONT_SIZE = Number(
    "font_size", N_("Font size"), 8.0, low=4, high=72,
    help=N_("Of the lettering, in points. Lines and markers grow with it."),
)  # fmt: skip
RESOLUTION = Number(
    "dpi", N_("Resolution"), 200, low=50, high=1200, whole=True, step=50,
    help=N_("Dots per inch of a PNG file. SVG and PDF files are sharp at any size."),
)  # fmt: skip
LONGEST_TITLE = 200


@dataclass(frozen=True)
class Preset:
    title: str
    size: tuple[float, float]
    font_size: float


PRESETS = {
    "column": Preset(N_("A column"), (8.5, 8.5), 7),
    "page": Preset(N_("A page's width"), (16.0, 12.0), 9),
    "slide": Preset(N_("A slide"), (25.4, 14.3), 15),
}


@dataclass(frozen=True)
class PictureOptions:
    # Width and height in centimetres; None for the size that suits the plot.
    size: tuple[float, float] | None = None
    font_size: float = FONT_SIZE.default
    dpi: int = RESOLUTION.default
    title: str = ""
    is_grey: bool = False

    def __post_init__(self) -> None:
        numbers = [(FONT_SIZE, self.font_size), (RESOLUTION, self.dpi)]
        for parameter, value in [*zip((WIDTH, HEIGHT), self.size or (), strict=False), *numbers]:
            try:
                parameter.check(value)
            except InputError as error:
                unit = " cm" if parameter in (WIDTH, HEIGHT) else ""
                name = f"{tr(parameter.label)} = {notation.number(value)}{unit}"
                raise InputError(f"{name}: {error}") from None
        if len(self.title) > LONGEST_TITLE:
            raise InputError(tr("A title has at most {most} characters.", most=LONGEST_TITLE))
        if self.size:
            self.pixels(self.size)

    def pixels(self, size: tuple[float, float]) -> tuple[int, int]:
        """Of a PNG of so many centimetres."""
        width, height = (round(side / CM_PER_INCH * self.dpi) for side in size)
        if width * height > MOST_PIXELS:
            raise InputError(
                tr(
                    "{width} × {height} pixels are too many. Lower the size or the resolution.",
                    width=notation.count(width),
                    height=notation.count(height),
                )
            )
        return width, height
