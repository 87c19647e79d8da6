import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from core import RESOURCES
from core.base import i18n
from gui.app.about import show_about
from gui.controls.widgets import ElidedLabel
from tests.gui.driving import column, settings_of, settle, type_in


def test_switching_language_keeps_the_work(window, single):
    type_in(settings_of(single, 0)["rate"], "0.4")
    window.set_language("es")
    tab = settle(window)
    assert window.tabs.tabText(0) == "Monocapa"
    assert column(tab.table, "Nombre")[0] == "Gradiente descendente"
    assert tab.run_list.settings.form.editors["rate"].value == 0.4
    assert tab.curves.plot.axes.get_xlabel() == "Iteración"


@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_every_tab_fits_a_small_screen(window, language):
    window.set_language(language)
    for index in range(window.tabs.count()):
        window.tabs.setCurrentIndex(index)
        tab = settle(window)
        assert (window.width(), window.height()) == (1280, 650)
        for widget in tab.findChildren(QWidget):
            is_text = isinstance(widget, QLabel | QAbstractButton) and widget.isVisible()
            if is_text and not isinstance(widget, ElidedLabel):
                assert widget.width() >= widget.minimumSizeHint().width(), widget.text()


def test_the_about_box_names_the_lgpl(window):
    assert "LGPL" in show_about(window).text()


def test_the_self_test_passes(tmp_path):
    code = "import sys, gui.app.self_test as test; sys.exit(test.main([]))"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=RESOURCES.parent, capture_output=True, text=True,
        env=os.environ | {"LANGUAGE": "en"},
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith("passed, 0 failed\n")
