"""Values at the ends of what a double holds."""

import numpy as np
import pytest

from core.datasets.encoding import Feature
from core.tables import Column


@pytest.mark.filterwarnings("error")
def test_a_huge_value_beside_tiny_training_ones_is_coded_as_a_number():
    column = Column("a", np.array([1e-300, 3e-300, 1e99, -1e99]))
    coded = Feature.fitted(column, np.arange(2), False).values(column)
    assert coded[:2] == pytest.approx([-1, 1])
    assert coded[2] == -coded[3] > 1e99 and np.isfinite(coded**2).all()
