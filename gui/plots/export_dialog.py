"""A figure's size, lettering, title and colours, beside a preview of the file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSizePolicy,
    QWidget,
)
from shiboken6 import isValid

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.export import picture_options as limits
from core.export.picture_options import CM_PER_INCH, PRESETS, PictureOptions
from core.export.sheet import draw_sheet
from core.figures.common.plot import Plot
from gui.base.theme import interface_zoom
from gui.controls.layouts import column, holding, row
from gui.controls.spinner import Spinner
from gui.controls.widgets import Picker, label, set_property, single_shot
from gui.lab.exporter import Exporter

CENTIMETRES = {"cm": 1.0, "in": CM_PER_INCH}
USUAL = PictureOptions(PRESETS["page"].size, PRESETS["page"].font_size)


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        exporter: Exporter,
        kind: type[Plot[Any]],
        scene: Any,
        cursor: float,
        save: Callable[[PictureOptions], bool],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export this plot"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._exporter, self._save, self._key = exporter, save, kind.key
        self._draw = partial(draw_sheet, kind, scene, "png", cursor=cursor)
        # One preview is drawn at a time, and then the newest that is wanted.
        self._asked: object = None
        self._is_drawing = False
        self._soon = single_shot(self, 80, self._ask)
        options, self._unit = self._remembered()
        assert options.size
        self._size = options.size
        presets = [(key, tr(preset.title)) for key, preset in PRESETS.items()]
        self.preset = Picker(tr("Size"), [*presets, ("", tr("Another size"))])
        self.preset.activated.connect(self._choose_preset)
        self.unit = Picker(tr("Unit"), [("cm", "cm"), ("in", tr("inches"))])
        self.unit.show_value(self._unit)
        self.unit.activated.connect(self._choose_unit)
        self.sides = Spinner(limits.WIDTH), Spinner(limits.HEIGHT)
        self.font_size, self.dpi = Spinner(limits.FONT_SIZE), Spinner(limits.RESOLUTION)
        self.font_size.show_value(options.font_size)
        self.dpi.show_value(options.dpi)
        self.title = QLineEdit(options.title, maxLength=limits.LONGEST_TITLE)
        self.grey = QCheckBox(tr("Greyscale"))
        self.grey.setChecked(options.is_grey)
        for side, spinner in enumerate(self.sides):
            spinner.edited.connect(partial(self._set_side, side))
        for signal in (
            self.font_size.edited, self.dpi.edited, self.title.textChanged, self.grey.toggled,
        ):  # fmt: skip
            signal.connect(self._follow)
        self._lay_out()
        self._show_size()
        self.resize((QSize(860, 500) * interface_zoom()).boundedTo(parent.size() * 0.96))

    def _lay_out(self) -> None:
        self.picture, self.message = label(tr("Drawing…"), "note"), label(wrap=True)
        self.picture.setAccessibleName(tr("Preview"))
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.ok = buttons.addButton(tr("Save…"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout()
        for field in (self.preset, self.unit, *self.sides):
            form.addRow(field.accessibleName(), field)
        form.addRow(tr("Font size (pt)"), self.font_size)
        form.addRow(tr("Resolution (dpi)"), self.dpi)
        form.addRow(tr("Title"), self.title)
        form.addRow("", self.grey)
        choices = holding(column(form, self.message, None, buttons, spacing=8))
        choices.setFixedWidth(20 * self.fontMetrics().height())
        self.setLayout(row(self.picture, choices, margin=10, spacing=12))

    def _remembered(self) -> tuple[PictureOptions, str]:
        kept: Any = self._exporter.preferences.picture
        # The file is anyone's to edit.
        with suppress(KeyError, TypeError, ValueError, InputError):
            size, title = (kept["width"], kept["height"]), kept.get(f"title {self._key}", "")
            options = PictureOptions(size, kept["font"], kept["dpi"], str(title), kept["grey"] == 1)
            return options, "in" if kept["unit"] == "in" else "cm"
        return USUAL, "cm"

    def _remember(self, options: PictureOptions) -> None:
        self._exporter.preferences.picture |= {
            "width": self._size[0], "height": self._size[1], "unit": self._unit,
            "font": options.font_size, "dpi": options.dpi, "grey": options.is_grey,
            f"title {self._key}": options.title,
        }  # fmt: skip

    def _show_size(self) -> None:
        """It is kept in centimetres, so that changing the unit rounds nothing."""
        unit, bounds = CENTIMETRES[self._unit], limits.WIDTH
        for spinner, side in zip(self.sides, self._size, strict=True):
            spinner.parameter = replace(
                spinner.parameter, low=bounds.low / unit, high=bounds.high / unit
            )
            spinner.show_value(round(side / unit, 2))
        fitting = (key for key, preset in PRESETS.items() if preset.size == self._size)
        self.preset.show_value(next(fitting, ""))
        self._follow()

    def _choose_preset(self) -> None:
        if preset := PRESETS.get(self.preset.currentData()):
            self._size = preset.size
            self.font_size.show_value(preset.font_size)
            self._show_size()

    def _choose_unit(self) -> None:
        self._unit = self.unit.currentData()
        self._show_size()

    def _set_side(self, side: int, value: float) -> None:
        length = round(value * CENTIMETRES[self._unit], 6)
        self._size = (self._size[0], length) if side else (length, self._size[1])
        self._show_size()

    def options(self) -> PictureOptions:
        """Raises InputError if they do not go together."""
        font_size, dpi = self.font_size.value or 0, int(self.dpi.value or 0)
        return PictureOptions(self._size, font_size, dpi, self.title.text(), self.grey.isChecked())

    @property
    def is_settled(self) -> bool:
        return not (self._is_drawing or self._soon.isActive())

    def _follow(self, *_: object) -> None:
        self._soon.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def _ask(self) -> None:
        if self._is_drawing:
            return
        try:
            options = self.options()
        except InputError as error:
            self._asked = None
            self._refuse(str(error))
            return
        room = self.picture.size() * self.devicePixelRatioF()
        if (options, room) != self._asked:
            self._asked, self._is_drawing = (options, room), True
            job = partial(self._draw, options, within=(room.width(), room.height()))
            self._exporter.preview(job, partial(self._show, options))

    def _show(self, options: PictureOptions, png_or_reason: bytes | str) -> None:
        if not isValid(self):
            return
        self._is_drawing = False
        if isinstance(png_or_reason, str):
            self._refuse(png_or_reason)
        else:
            picture = QPixmap()
            picture.loadFromData(png_or_reason)
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            self.picture.setPixmap(picture)
            assert options.size
            width, height = map(notation.count, options.pixels(options.size))
            self._say(tr("As a PNG, {width} × {height} pixels.", width=width, height=height), True)
        self._ask()

    def _refuse(self, reason: str) -> None:
        self._say(reason, False)

    def _say(self, text: str, is_sound: bool) -> None:
        self.message.setText(text)
        set_property(self.message, "role", "note" if is_sound else "warning")
        self.picture.setEnabled(is_sound)
        self.ok.setEnabled(is_sound)

    def accept(self) -> None:
        for spinner in (*self.sides, self.font_size, self.dpi):
            spinner.commit()
        try:
            options = self.options()
        except InputError as error:
            self._refuse(str(error))
            return
        self._remember(options)
        # If no file is chosen, the preview stays.
        if self._save(options):
            super().accept()
