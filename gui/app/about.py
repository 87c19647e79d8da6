"""The About box."""

import platform

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from core import RESOURCES, VERSION
from core.base.i18n import tr
from core.compiled.backend import store
from gui.base import dialogs
from gui.controls import help_pages

LICENCES = RESOURCES / "licences"


def show_about(parent: QWidget) -> QMessageBox:
    paragraphs = (
        f"Ladera {VERSION}",
        tr("A laboratory for optimizers on the performance surfaces of neural networks."),
        tr(
            "It follows “Optimización matemática en superficies de desempeño de redes neuronales "
            "artificiales”, by M. Granada, E. Toro and A. Escobar, and “Neural Network Design”, "
            "by Hagan, Demuth, Beale and De Jesús."
        ),
        tr(
            "It uses Qt and PySide6 under the GNU LGPL, version 3; you may replace those libraries "
            "with your own builds. It also uses Python, NumPy, Matplotlib, Numba and LLVM."
        ),
        f"Python {platform.python_version()} · Qt {qVersion()} · {store.processor_level()}",
    )
    box = dialogs.message_box(parent, QMessageBox.Icon.NoIcon, "\n\n".join(paragraphs))
    box.setWindowTitle(tr("About Ladera"))
    box.setIconPixmap(QApplication.windowIcon().pixmap(72))
    box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Close))
    licences = box.addButton(tr("Licences"), QMessageBox.ButtonRole.ActionRole)
    licences.clicked.connect(lambda: help_pages.show_folder(parent, tr("Licences"), LICENCES))
    box.show()
    return box
