"""The colours of classes, and pictures of a network's output over two inputs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.image import AxesImage

from core.base.palette import COLOURS, outcome_colour
from core.compiled import Matrix, Vector

MOST_CLASSES_NAMED = 12
CLASS_COLOURS = (COLOURS[1], COLOURS[5], *COLOURS[3:5], COLOURS[0], *COLOURS[6:])


def class_colour(code: int) -> str:
    return CLASS_COLOURS[code] if code < len(CLASS_COLOURS) else outcome_colour("minimum", code)


def class_palette(count: int) -> Matrix:
    return np.array([to_rgb(class_colour(code)) for code in range(count)])


def tinted(colours: Matrix, sureness: Vector) -> Matrix:
    """Pale enough for patterns to stand out, and paler where the class is in doubt."""
    return np.asarray(1 - (1 - colours) * (0.04 + 0.32 * sureness.clip(0, 1)[:, None]))


def moving_image(axes: Axes, **properties: Any) -> AxesImage:
    image = AxesImage(axes, origin="lower", animated=True, **properties)
    image.set_data(np.full((1, 1, 3), 255, np.uint8))
    return axes.add_image(image)
