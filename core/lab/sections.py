"""The one list of studies, in the order of their outputs.

A key here leads to `core/studies/KEY_study.py` and `core/figures/studies/KEY_plots.py`.
"""

from core.lab.compare_section import COMPARE
from core.lab.multistart_section import MultiStartSection
from core.lab.run_section import RunSection, SweepSection
from core.lab.study_section import Declared, StudySection

SECTIONS: list[StudySection] = [RunSection(), SweepSection(), MultiStartSection(), COMPARE]


def declared_sections() -> list[Declared]:
    """Those for which the window and the reference page make a form and a table of their own."""
    return [section for section in SECTIONS if isinstance(section, Declared)]
