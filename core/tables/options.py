"""What the user may settle about how a table is read."""

from collections.abc import Mapping

from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.settings.parameters import Choice
from core.settings.toml_section import Section
from core.tables.notes import Answer, answers

AUTO = "auto"
# A header of names alone, though the next rows look like Orange's types and roles.
ONE_ROW = "one-row"
STACK = "stack"
# Its value is a sheet's name, so it is not a Choice. Empty: the first sheet that holds a table.
SHEET = "sheet"

READING = (
    Choice(
        "separator", N_("Separator"), AUTO,
        options={
            AUTO: N_("Detect"),
            "comma": N_("Comma"),
            "semicolon": N_("Semicolon"),
            "tab": N_("Tab"),
            "space": N_("Spaces"),
            "bar": N_("Vertical bar"),
            "none": N_("None (one column)"),
        },
        help=N_("What stands between the cells of a line in a text file."),
    ),
    Choice(
        "decimal", N_("Decimal mark"), AUTO,
        options={
            AUTO: N_("Detect"),
            "point": N_("Point (1,234.5)"),
            "comma": N_("Comma (1.234,5)"),
        },
        help=N_("The mark before the decimals. The other one sets off thousands."),
    ),
    Choice(
        "header", N_("Header"), AUTO,
        options={
            AUTO: N_("Detect"),
            "yes": N_("First row has names"),
            "no": N_("First row has data"),
            ONE_ROW: N_("Names only, no types"),
        },
        help=N_("Whether the first row, below any title, names the columns."),
    ),
    Choice(
        "transpose", N_("Patterns"), AUTO,
        options={AUTO: N_("Detect"), "no": N_("One in each row"), "yes": N_("One in each column"),
                 STACK: N_("Months by years")},
        help=N_("Whether to transpose the table, because each of its columns is a pattern."),
    ),
)  # fmt: skip


def reading_answers(key: str, current: str, *others: str) -> list[Answer]:
    (choice,) = (one for one in READING if one.key == key)
    return answers(key, current, {word: choice.options[word] for word in (current, *others)})


class AmbiguousTable(InputError):
    """The file can be read in several ways. Setting `key` to one of `choices` settles it."""

    def __init__(self, message: str, key: str, choices: tuple[str, ...]) -> None:
        # With every argument in `args`, it can be pickled.
        super().__init__(message, key, choices)
        self.key, self.choices = key, choices

    @property
    def doubt(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        words = tr(" or ").join(self.choices)
        return tr("{doubt}; set {key} to {words}", doubt=self.doubt, key=self.key, words=words)


def checked(options: Mapping[str, str]) -> dict[str, str]:
    section = Section(options)
    section.allow([*(choice.key for choice in READING), SHEET])
    return {**section.settings(READING), SHEET: section.text(SHEET)}
