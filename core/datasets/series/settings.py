"""The lab-file keys of a time series."""

from typing import Any

from core.base.i18n import N_, tr
from core.datasets.series.choosing import Stated
from core.settings.parameters import Choice, Number
from core.settings.toml_section import Section

TASK = "forecast"
MOST_LAGS, LONGEST_LAG = 200, 2000
HORIZON = Number(
    "horizon", N_("Horizon"), None, low=1, high=1000, whole=True, blank=N_("auto"), first=1,
    help=N_("How many periods to forecast after the last. By default, one season."),
)  # fmt: skip
SEASON = Number(
    "season", N_("Season"), None, low=0, high=1000, whole=True, blank=N_("auto"), first=2,
    help=N_("The periods in a season, such as 12 for months, or 0 for none. The network learns "
            "how each period departs from the same one in earlier seasons."),
)  # fmt: skip
SEASONS = Number(
    "seasons_averaged", N_("Seasons averaged"), None, low=1, high=20, whole=True, blank=N_("auto"),
    first=1, help=N_("How many earlier seasons show what is usual for a period."),
)  # fmt: skip
_WHETHER = {"auto": N_("Detect"), "yes": N_("Yes"), "no": N_("No")}
DIFFERENCES = Choice(
    "differences", N_("Differences"), "auto", options=_WHETHER,
    help=N_("Learn the change from one period to the next. Without it, a network cannot follow a "
            "trend beyond the values that it was trained on."),
)  # fmt: skip
LOGARITHM = Choice(
    "logarithm", N_("Logarithm"), "auto", options=_WHETHER,
    help=N_("Learn the logarithm, for a series whose swings grow with its level."),
)  # fmt: skip
MISSING = Choice(
    "missing_periods", N_("Missing periods"), "fill",
    options={"fill": N_("Fill them"), "skip": N_("Skip them")},
    help=N_("A period with no value is filled in from earlier ones, and is never scored. If it is "
            "skipped, each row is the period after the one before."),
)  # fmt: skip
REPEATS = Choice(
    "repeated_times", N_("Repeated times"), "mean",
    options={"mean": N_("Average them"), "sum": N_("Add them up")},
    help=N_("What to do with several rows in one period."),
)  # fmt: skip
PARAMETERS = (HORIZON, SEASON, SEASONS, DIFFERENCES, LOGARITHM, MISSING, REPEATS)
KEYS = ("lags", "time_columns", *(parameter.key for parameter in PARAMETERS))


def as_series(is_series: bool) -> dict[str, Any]:
    """The edit that takes a table as a series, or no longer."""
    return dict.fromkeys((*KEYS, "input_columns")) | {"task": TASK if is_series else "regression"}


def read_stated(section: Section) -> Stated:
    whether = {"auto": None, "yes": True, "no": False}
    season = section.setting(SEASON)
    return Stated(
        read_lags(section) if "lags" in section else None,
        whether[section.setting(DIFFERENCES)],
        whether[section.setting(LOGARITHM)],
        0 if season == 1 else season,
        section.setting(SEASONS),
    )


def read_lags(section: Section) -> tuple[int, ...]:
    lags = section.required("lags")
    if type(lags) is int and lags <= MOST_LAGS:
        lags = list(range(1, max(lags, 0) + 1))
    if not (
        isinstance(lags, list)
        and 0 < len(lags) <= MOST_LAGS
        and all(type(lag) is int and 0 < lag <= LONGEST_LAG for lag in lags)
    ):
        section.reject(
            "lags",
            tr("expected a count from 1 to {most}, or a list such as [1, 2, 12]", most=MOST_LAGS),
        )
    return tuple(sorted(set(lags)))


def typed_lags(text: str) -> object:
    """What a user typed, as the key's value: a count, or a list such as 1 2 12, 1-3 12 or [12]."""
    words = text.translate(str.maketrans(",;[]–", "    -")).split()
    lags: list[int] = []
    for word in words:
        ends = word.split("-")
        if len(ends) > 2 or not all(end.isdecimal() and len(end) < 5 for end in ends):
            return text
        lags += range(int(ends[0]), int(ends[-1]) + 1)
    return int(text) if text.strip().isdecimal() else lags if words else None


def spelt_lags(lags: tuple[int, ...]) -> str:
    """As `typed_lags` reads them."""
    firsts = [lag for lag in lags if lag - 1 not in lags]
    lasts = [lag for lag in lags if lag + 1 not in lags]
    text = ", ".join(
        str(a) if a == b else f"{a}, {b}" if b == a + 1 else f"{a}–{b}"
        for a, b in zip(firsts, lasts, strict=True)
    )
    return f"[{text}]" if len(lags) == 1 < lags[0] else text
