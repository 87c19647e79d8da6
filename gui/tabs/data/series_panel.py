"""Whether a table is a time series, and if so its lags and its horizon."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.base.i18n import tr
from core.datasets.dataset import Dataset
from core.datasets.series import settings
from core.tables.notes import Answer, Note
from gui.controls.forms import Form
from gui.controls.layouts import column, holding, row
from gui.controls.widgets import Fold, label, tip


class SeriesPanel(QWidget):
    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.switch = QCheckBox(tr("Time series"))
        self.switch.setToolTip(tip(tr("Forecast the target from its own earlier values.")))
        self.switch.clicked.connect(self._switch)
        self.lags = QLineEdit()
        self.lags.setAccessibleName(tr("Lags"))
        self.lags.setToolTip(
            tip(tr("The earlier periods that are inputs: a count such as 3, or a list such as "
                   "1 2 12. Leave it empty to have them chosen."))
        )  # fmt: skip
        self.lags.editingFinished.connect(self._set_lags)
        horizon, *others = settings.PARAMETERS
        self.forms = Form((horizon,)), Form(others)
        for form in self.forms:
            form.edited.connect(lambda key, value: self._ask({key: value}))
        self.more = Fold(tr("Season, trend and gaps"), self.forms[1])
        lags = row(label(tr("Lags")), self.lags)
        self.controls = holding(column(lags, self.forms[0], self.more, spacing=2))
        self.setLayout(column(self.switch, self.controls, spacing=2))

    def show_dataset(self, dataset: Dataset) -> None:
        series = dataset.series
        self.setVisible(dataset.could_be_series)
        self.switch.setChecked(bool(series))
        self.controls.setVisible(bool(series))
        if series:
            lags = settings.spelt_lags(series.lagging.lags)
            self.lags.setText(lags if "lags" in series.stated else "")
            self.lags.setPlaceholderText(f"{tr('auto')}: {lags}")
            for form in self.forms:
                form.show_settings(series.settings)

    def _ask(self, keys: dict[str, Any]) -> None:
        # Stated, so that a table stays a series whatever else is taken away.
        self.answered.emit(Answer(Note(""), {"task": settings.TASK} | keys))

    def _switch(self, is_series: bool) -> None:
        # It shows what the lab holds, and the edit may yet be refused.
        self.switch.setChecked(not is_series)
        self._ask(settings.as_series(is_series))

    def _set_lags(self) -> None:
        if self.lags.isModified():
            self.lags.setModified(False)
            self._ask({"lags": settings.typed_lags(self.lags.text())})
