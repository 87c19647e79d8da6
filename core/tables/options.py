"""What the user may settle about how a table is read."""

from collections.abc import Mapping

from core.base.errors import InputError
from core.base.i18n import later
from core.settings.parameters import Choice
from core.settings.toml_section import Section

AUTO = "auto"
# Its value is a sheet's name, so it is not a Choice. Empty: the first sheet that holds a table.
SHEET = "sheet"

READING = (
    Choice(
        "separator", later("Separator"), AUTO,
        options={
            AUTO: later("Detect"),
            "comma": later("Comma"),
            "semicolon": later("Semicolon"),
            "tab": later("Tab"),
            "space": later("Spaces"),
            "bar": later("Vertical bar"),
            "none": later("None (one column)"),
        },
        help=later("What stands between the cells of a line in a text file."),
    ),
    Choice(
        "decimal", later("Decimal mark"), AUTO,
        options={
            AUTO: later("Detect"),
            "point": later("Point (1,234.5)"),
            "comma": later("Comma (1.234,5)"),
        },
        help=later("The mark before the decimals. The other one sets off thousands."),
    ),
    Choice(
        "header", later("Header"), AUTO,
        options={
            AUTO: later("Detect"),
            "yes": later("First row has names"),
            "no": later("First row has data"),
        },
        help=later("Whether the first row, below any title, names the columns."),
    ),
)  # fmt: skip


class AmbiguousTable(InputError):
    """The file can be read in several ways. Setting `key` to one of `choices` settles it."""

    def __init__(self, message: str, key: str, choices: tuple[str, ...]) -> None:
        # With every argument in `args`, it can be pickled.
        super().__init__(message, key, choices)
        self.key, self.choices = key, choices

    def __str__(self) -> str:
        return str(self.args[0])


def checked(options: Mapping[str, str]) -> dict[str, str]:
    section = Section(options)
    section.allow([*(choice.key for choice in READING), SHEET])
    return {**section.settings(READING), SHEET: section.text(SHEET)}
