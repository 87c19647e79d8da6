"""What a method keeps on the surface besides x, for the map to draw."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Footprint:
    # The field of its state that holds points, a row each; and whether they make a simplex.
    points: str = ""
    is_simplex: bool = False
    # The column of its log that holds the radius of a ball around x.
    radius: str = ""
    # For the inspector: the fields that hold points which a step tried, NaN where it did not.
    trials: tuple[str, ...] = ()
