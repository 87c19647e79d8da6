"""Icons, drawn rather than loaded, so they are sharp at any scale and need no font."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPen, QPixmap

from core.base.palette import INK, style_of

_SCALE = 3
# Outlines on a 16 × 16 grid. One that ends where it began is filled.
_SHAPES = {
    "run": ["5,3 13,8 5,13 5,3"],
    "pause": ["4.5,3.5 6,3.5 6,12.5 4.5,12.5 4.5,3.5", "10,3.5 11.5,3.5 11.5,12.5 10,12.5 10,3.5"],
    "step": ["4,4 9.5,8 4,12 4,4", "12,4 12,12"],
    "back": ["12,4 6.5,8 12,12 12,4", "4,4 4,12"],
    "reset": ["14,4.5 9.5,8 14,11.5 14,4.5", "9,4.5 4.5,8 9,11.5 9,4.5", "2.5,4 2.5,12"],
    "export": ["8,2 8,10", "5,7 8,10 11,7", "3,11 3,13.5 13,13.5 13,11"],
    "home": ["2,8 8,2.5 14,8", "4,7 4,13.5 12,13.5 12,7"],
    "fit": ["2.5,6 2.5,2.5 6,2.5", "10,2.5 13.5,2.5 13.5,6", "13.5,10 13.5,13.5 10,13.5",
            "6,13.5 2.5,13.5 2.5,10"],
    "contours": ["2.5,13.5 3.5,8 8,3.5 13.5,2.5", "6.5,13.5 7.2,10 10,7.2 13.5,6.5",
                 "10.5,13.5 11.3,11.3 13.5,10.5"],
    "compare": ["3.5,13 3.5,8", "8,13 8,3", "12.5,13 12.5,6"],
    "fill": ["9.5,2.5 13.5,2.5 13.5,6.5", "13.5,2.5 9.5,6.5", "6.5,13.5 2.5,13.5 2.5,9.5",
             "2.5,13.5 6.5,9.5"],
    "shrink": ["9.5,2.5 9.5,6.5 13.5,6.5", "13.5,2.5 9.5,6.5", "6.5,13.5 6.5,9.5 2.5,9.5",
               "2.5,13.5 6.5,9.5"],
    "add": ["8,3 8,13", "3,8 13,8"],
    "remove": ["4,4 12,12", "12,4 4,12"],
    "copy": ["5.5,5.5 13.5,5.5 13.5,13.5 5.5,13.5 5.5,6", "2.5,10.5 2.5,2.5 10.5,2.5"],
    "edit": ["2.5,13.5 3.3,10.2 11,2.5 13.5,5 5.8,12.7 2.6,13.5", "9.3,4.3 11.7,6.7"],
    "pin": ["6,2.5 10,2.5 10,6.5 12,9 4,9 6,6.5 6,2.6", "8,9 8,14"],
    "hint": ["6,11 5.8,9.3 4.2,7.3 4.3,4.7 6.3,2.6 9.7,2.6 11.7,4.7 11.8,7.3 10.2,9.3 10,11 6.1,11",
             "6.8,13.6 9.2,13.6"],
    "page": ["3,4 13,4", "3,8 13,8", "3,12 9,12"],
    "closed": ["6,4 10,8 6,12"],
    "up": ["4,10 8,6 12,10"],
    "open": ["4,6 8,10 12,6"],
}  # fmt: skip
_MARKERS = {
    "s": "-3,-3 3,-3 3,3 -3,3",
    "D": "0,-4 4,0 0,4 -4,0",
    "^": "0,-4 4,3 -4,3",
    "v": "0,4 4,-3 -4,-3",
    "P": "-1,-4 1,-4 1,-1 4,-1 4,1 1,1 1,4 -1,4 -1,1 -4,1 -4,-1 -1,-1",
    "X": "-4,-2 -2,-4 0,-2 2,-4 4,-2 2,0 4,2 2,4 0,2 -2,4 -4,2 -2,0",
}


def _points(outline: str) -> list[QPointF]:
    return [QPointF(*map(float, pair.split(","))) for pair in outline.split()]


@contextmanager
def _painting(pixmap: QPixmap) -> Iterator[QPainter]:
    pixmap.setDevicePixelRatio(_SCALE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter


@cache
def icon(name: str, colour: str = INK) -> QIcon:
    pixmap = QPixmap(16 * _SCALE, 16 * _SCALE)
    with _painting(pixmap) as painter:
        pen = QPen(QColor(colour), 1.4, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.setBrush(QColor(colour))
        for points in map(_points, _SHAPES[name]):
            (painter.drawPolygon if points[0] == points[-1] else painter.drawPolyline)(points)
    return QIcon(pixmap)


@cache
def run_icon(index: int) -> QIcon:
    """A sample of a run's line: the legend for every plot."""
    style, pixmap = style_of(index), QPixmap(28 * _SCALE, 12 * _SCALE)
    with _painting(pixmap) as painter:
        pen = QPen(QColor(style.colour), 2, c=Qt.PenCapStyle.FlatCap)
        if style.dashes:
            pen.setDashPattern([length * 0.8 for length in style.dashes])
        painter.setPen(pen)
        painter.drawLine(0, 6, 22, 6)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(style.colour))
        painter.translate(23, 6)
        if style.marker in _MARKERS:
            painter.drawPolygon(_points(_MARKERS[style.marker]))
        else:
            painter.drawEllipse(QPointF(), 3.5, 3.5)
    return _untinted(pixmap)


@cache
def swatch(colour: str, hatched: bool = False) -> QIcon:
    pixmap = QPixmap(28 * _SCALE, 12 * _SCALE)
    with _painting(pixmap) as painter:
        painter.setPen(QColor(colour))
        pattern = Qt.BrushStyle.BDiagPattern if hatched else Qt.BrushStyle.SolidPattern
        painter.setBrush(QBrush(QColor(colour), pattern))
        painter.drawRoundedRect(3, 1, 22, 10, 2, 2)
    return _untinted(pixmap)


def _untinted(pixmap: QPixmap) -> QIcon:
    """An icon that keeps its colour in a selected row."""
    result = QIcon(pixmap)
    result.addPixmap(pixmap, QIcon.Mode.Selected)
    return result
