"""A built-in method's update, in the language of typed rules.

The inspector sets these lines out with their numbers, and Edit as a rule hands them to the user.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Written:
    lines: Sequence[str]
    # The setting that each constant stands for, and the field of the state for each name that is
    # remembered; unless it has the same name.
    keys: Mapping[str, str] = field(default_factory=lambda: {"alpha": "rate"})
    # Where a number is found by a search, which no rule can say: why not, and what the inspector
    # says before the last line.
    obstacle: str = ""
    remarks: Sequence[str] = ()

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def key_of(self, name: str) -> str:
        return self.keys.get(name, name)
