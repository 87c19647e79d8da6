"""Widrow-Hoff (Hagan et al., eq. 10.33):  w ← w + 2α e z

−2ez is the gradient of one pattern's e², so this is backpropagation's per-pattern step.
"""

from dataclasses import replace

from core.base.i18n import N_
from core.methods import backprop
from core.methods.common.method import learning_rate

METHOD = replace(
    backprop.METHOD,
    key="lms",
    title=N_("Widrow-Hoff (LMS)"),
    parameters=(learning_rate(0.1), *backprop.pattern_parameters()),
    columns=("pattern_error",),
)
