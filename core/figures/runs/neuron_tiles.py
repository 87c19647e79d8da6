"""A small square for each neuron, layer by layer, with its curve or its heat map in it.

Places are in points, from the figure's bottom left.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgba_array
from matplotlib.patches import BoxStyle, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from core.base import notation
from core.base.i18n import tr
from core.base.palette import ACCENT, COLOURS, INK, MUTED
from core.compiled import Indices, Matrix
from core.figures.common.plot import SMALL, text_width
from core.figures.common.regions import moving_image
from core.problems.network.network import Network

MOST_IN_A_LAYER, MOST_IN_ALL = 64, 256
MOST_WIRES = 100
# A square has a margin of this share of its side all round.
MARGIN = 1 / 12
LARGEST, HEADING = 84.0, 20.0
# From a neuron's lowest output to its highest, in the hues of the first two classes.
HEAT = LinearSegmentedColormap.from_list(
    "heat", ["#58a3d8", "#a9d0ea", "#fbfaf6", "#f8d795", "#f0a630"]
)
# Its two ends are equally light.
GREY_HEAT = LinearSegmentedColormap.from_list("grey heat", ["#737373", "#f5f5f5"])
_SIGNS = to_rgba_array([COLOURS[1], COLOURS[5]], 0.7)
_HUES = [colour for colour in COLOURS if colour != "#1a1a1a"]


def neuron_colours(count: int) -> list[str]:
    return [_HUES[k % len(_HUES)] for k in range(count)]


@dataclass(frozen=True, eq=False)
class Block:
    """One layer's squares, in rows from the top left."""

    layer: int
    count: int
    columns: int
    pitch: float
    left: float
    top: float

    @property
    def rows(self) -> int:
        return -(-self.count // self.columns)

    @property
    def side(self) -> float:
        return self.pitch / (1 + 2 * MARGIN)

    @property
    def corners(self) -> Matrix:
        """The bottom left of each."""
        row, column = np.divmod(np.arange(self.count), self.columns)
        cells = np.column_stack([column, -1 - row]) * self.pitch
        return np.asarray(cells + np.add((self.left, self.top), MARGIN * self.side))


def shown_counts(network: Network, with_outputs: bool) -> list[int]:
    sizes = network.layers[1 : None if with_outputs else -1]
    return [min(size, MOST_IN_A_LAYER, MOST_IN_ALL // len(sizes)) for size in sizes]


def shown_units(network: Network, counts: list[int]) -> Indices:
    firsts = network.layout.first[1:]
    return np.concatenate([firsts[k] + np.arange(count) for k, count in enumerate(counts)])


def arranged(counts: list[int], box: tuple[float, ...], ends_large: bool) -> list[Block]:
    """As large as fits in (left, bottom, width, height). A lone output may be twice the size."""
    left, bottom, width, height = box
    gap, sizes = min(16.0, 0.25 * width / len(counts)), np.ones(len(counts))
    sizes[-1] += ends_large

    def pitch_with(rows: int) -> float:
        across = -(-np.array(counts) // rows) @ sizes
        return float(min(height / rows, (width - gap * (len(counts) - 1)) / across, LARGEST))

    # Single columns can be wired together, which is worth somewhat smaller squares.
    most = max(counts)
    rows = max(range(most, 0, -1), key=lambda r: pitch_with(r) * (1 + 0.45 * (r == most <= 8)))
    pitches = np.minimum(pitch_with(rows) * sizes, height)
    columns = -(-np.array(counts) // rows)
    spare = (width - columns @ pitches) / len(counts)
    if ends_large:
        growth = max(min(height, 1.6 * LARGEST, pitches[-1] + spare - 2 * gap) - pitches[-1], 0)
        pitches[-1], spare = pitches[-1] + growth, spare - growth / len(counts)
    blocks, x = [], left + spare / 2
    for k, (count, across, pitch) in enumerate(zip(counts, columns, pitches, strict=True)):
        top = bottom + (height + -(-count // across) * pitch) / 2
        blocks.append(Block(k + 1, count, int(across), float(pitch), float(x), float(top)))
        x += across * pitch + spare
    return blocks


class NeuronTiles:
    def __init__(
        self, axes: Axes, network: Network, blocks: list[Block], names: list[str], heat: Colormap
    ) -> None:
        """`names` are the outputs'. It draws heat maps if they are among the blocks."""
        self._shades = heat(np.linspace(0, 1, 255), bytes=True)[:, :3]
        self.axes, self.network, self.blocks = axes, network, blocks
        self.wires = self._lines(zorder=0.5)
        self.curves = self._lines(linewidths=np.clip(blocks[0].side / 22, 0.8, 1.7), zorder=2)
        self.images: list[Any] = []
        outlines = [_outline(block) for block in blocks]
        has_maps = len(blocks) == len(network.transfer)
        for block, outline in zip(blocks, outlines, strict=True):
            self._head(block)
            if has_maps:
                right, bottom = block.columns * block.pitch, block.rows * block.pitch
                extent = block.left, block.left + right, block.top - bottom, block.top
                self.images.append(
                    moving_image(axes, interpolation="bilinear", extent=extent, zorder=1)
                )
                self.images[-1].set_clip_path(outline, axes.transData)
        frames = PathPatch(
            Path.make_compound_path(*outlines), facecolor="none" if has_maps else "#f5f8fa",
            edgecolor="#aab4bd", linewidth=0.6, zorder=1.5, animated=has_maps,
        )  # fmt: skip
        labels = PathPatch(self._labels(names), color=INK, linewidth=0, zorder=3, animated=True)
        axes.add_artist(frames)
        axes.add_artist(labels)
        inside = [*self.images, frames] if has_maps else [self.curves]
        self.artists: list[Artist] = [self.wires, *inside, labels]
        before = sum(block.count for block in blocks[:-1])
        self.curves.set_color([ACCENT] * before + neuron_colours(blocks[-1].count))

    def _lines(self, **properties: Any) -> LineCollection:
        lines = LineCollection([], animated=True, **properties)
        self.axes.add_collection(lines, autolim=False)
        return lines

    def _head(self, block: Block) -> None:
        size, transfer = self.network.layers[block.layer], self.network.transfer[block.layer - 1]
        lines = [tr("Layer {number}", number=block.layer), transfer]
        if block.layer == len(self.network.transfer):
            lines[0] = tr("Output")
        if block.count < size:
            lines[1] = tr("{count} of {total}", count=block.count, total=notation.count(size))
        middles = [one.left + one.columns * one.pitch / 2 for one in self.blocks]
        if text_width("hardlims", SMALL) > np.diff(middles).min(initial=np.inf):
            lines = [str(block.layer), f"{block.count}/{size}" if block.count < size else ""]
        top = max(one.top for one in self.blocks)
        for text, rise, colour in zip(lines, (11, 2), (INK, MUTED), strict=True):
            self.axes.text(
                middles[block.layer - 1], top + rise, text, ha="center", fontsize=SMALL,
                color=colour,
            )  # fmt: skip

    def _labels(self, names: list[str]) -> Path:
        """Outlines in one path, since so many texts would take longer to draw than all the rest."""
        paths = []
        for block in self.blocks:
            is_output, size = block.layer == len(self.network.transfer), min(7, block.side / 3.2)
            for k, (x, y) in enumerate(block.corners if block.side > 15 else ()):
                text = names[k] if is_output else str(k + 1)
                while len(text) > 2 and text_width(text, size) > block.side - 3:
                    text = text[:-2] + "…"
                # TextPath reads what is between dollar signs as mathematics.
                text = text.replace("$", r"\$").strip() or "?"
                paths.append(TextPath((x + 2, y + block.side - size - 0.5), text, size))
        return Path.make_compound_path(*paths)

    def put(self, shares: Matrix, weights: list[Matrix]) -> None:
        """Each neuron's output from 0 to 1 along its row, and each layer's W."""
        parts = np.split(shares, np.cumsum([block.count for block in self.blocks[:-1]]))
        if self.images:
            for image, block, part in zip(self.images, self.blocks, parts, strict=True):
                image.set_data(self._shades[_mosaic(block, part)])
        else:
            across, curves = np.linspace(0, 1, shares.shape[1]), []
            for block, part in zip(self.blocks, parts, strict=True):
                unit = np.dstack(np.broadcast_arrays(across, 0.1 + 0.8 * part))
                curves += list(block.corners[:, None] + block.side * unit)
            self.curves.set_segments(curves)
        self._wire(weights)

    def _wire(self, weights: list[Matrix]) -> None:
        """Between layers in single columns: as thick as the weight, and coloured by its sign."""
        wires, strengths = [], []
        ease = np.linspace(0, 1, 14)
        bend = np.column_stack([ease, ease**2 * (3 - 2 * ease)])
        for below, above in pairwise(self.blocks):
            if below.columns == above.columns == 1 and below.count * above.count <= MOST_WIRES:
                starts = below.corners + np.multiply(below.side, (1, 0.5))
                ends = above.corners + np.multiply(above.side, (0, 0.5))
                paths = starts[None, :, None] + (ends[:, None] - starts)[:, :, None] * bend
                w = np.nan_to_num(weights[below.layer][: above.count, : below.count]).ravel()
                wires += list(paths.reshape(-1, len(ease), 2))
                strengths += list(w / max(np.abs(w).max(), 1.0))
        self.wires.set_segments(wires)
        self.wires.set_linewidth(list(0.2 + 2.2 * np.abs(strengths)) or 0)
        self.wires.set_color(_SIGNS[np.greater(strengths, 0).astype(int)])


def _outline(block: Block) -> Path:
    rounded = BoxStyle.Round(0, 0.08 * block.side)
    squares = (rounded(x, y, block.side, block.side, 1) for x, y in block.corners)
    return Path.make_compound_path(*squares)


def _mosaic(block: Block, shares: Matrix) -> Any:
    """One picture for a whole layer. Each square's edge runs on into its margin, which is cut."""
    side = round(shares.shape[1] ** 0.5)
    shades = np.zeros((block.rows * block.columns, side, side), np.uint8)
    shades[: block.count] = np.rint(254 * np.nan_to_num(shares, nan=0.5)).reshape(-1, side, side)
    margin = round(MARGIN * side)
    shades = np.pad(shades, [(0, 0), *[(margin, margin)] * 2], "edge")
    cells = shades.reshape(block.rows, block.columns, *shades.shape[1:])[::-1]
    return cells.transpose(0, 2, 1, 3).reshape(block.rows * shades.shape[1], -1)
