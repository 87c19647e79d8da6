import pytest
from PySide6.QtTest import QTest

from tests.gui.driving import settle


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_limit_gives_way_to_a_long_rate(window, language):
    window.set_language(language)
    rate = settle(window).run_list.settings.form.editors["rate"]
    line, wordings = rate.lineEdit(), []
    line.clear()
    for digit in "0.1234567891":
        QTest.keyClick(rate, digit)
        line.layout().activate()
        assert line.fontMetrics().horizontalAdvance(line.text()) + 4 < rate.limit.x()
        wordings.append(rate.limit.text())
    assert wordings[0].endswith(" 0.6944")
    assert "<0.6944" in wordings
    assert "0.6944" in rate.limit.toolTip()
