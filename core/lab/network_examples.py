"""Ready-made networks to start from."""

from functools import cache

from core.lab import labfile
from core.lab.model import Experiment


@cache
def network_examples() -> tuple[Experiment, ...]:
    labs = (labfile.builtin_labs()[name] for name in ("paper-network", "network-examples"))
    return tuple(example for path in labs for example in labfile.load(path).experiments)
