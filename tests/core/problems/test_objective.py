import pytest

from core.problems.objective import Objective
from tests.oracles import formula


def test_an_objective_without_a_hessian_is_refused_before_it_can_crash():
    evaluate = formula("x^4").objective().referents["evaluate"]
    with pytest.raises(TypeError, match="needs the kernel hessian"):
        Objective(size=1, evaluate=evaluate)
