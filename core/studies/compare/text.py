"""A comparison in words, and as a table for people."""

import math
from collections.abc import Iterable, Iterator

from core.base import notation
from core.base.blocks import Table
from core.base.i18n import tr
from core.datasets.folds import is_in_time_order
from core.lab.compare_section import size_name
from core.studies.compare.standings import FEW, Contest, Entry, Spread, Standings, Verdict
from core.studies.runs.comparison_table import evaluations_text

# Times that differ by a smaller factor could change places on another day.
CLEARLY_QUICKER = 1.5


def measure_name(standings: Standings, name: str = "value") -> str:
    if name == "validation":
        is_accuracy = standings.validation_measure == "accuracy"
        return tr("Validation accuracy (%)") if is_accuracy else tr("Validation RMSE")
    names = {"accuracy": tr("Test accuracy (%)"), "rmse": tr("Test RMSE"), "value": tr("Final F")}
    return names[standings.measure]


def shown_scale(standings: Standings, name: str = "value") -> float:
    """An accuracy is shown in percent."""
    return 100.0 if standings.measure_of(name) == "accuracy" else 1.0


def plus_minus(spread: Spread, scale: float = 1.0) -> str:
    """The deviation to two digits, and the mean to the same place."""
    mean, sd = scale * spread.mean, scale * spread.sd
    if math.isnan(mean):
        return "–"
    if math.isnan(sd):
        return notation.number(mean, 4)
    # Any less is rounding.
    sd *= sd > 1e-13 * abs(mean)
    if 1e-4 <= sd < 1e6 and abs(mean) < 1e9:
        places = max(0, 1 - math.floor(math.log10(notation.significant(sd, 2))))
        return f"{round(mean, places) + 0.0:.{places}f} ± {sd:.{places}f}"
    digits = 6 if 1e4 * sd <= abs(mean) else 2 + round(math.log10(max(abs(mean) / sd, 1)))
    return f"{notation.number(mean, digits)} ± {notation.number(sd, 2)}"


def title_of(standings: Standings, entry: Entry) -> str:
    title = standings.experiment.run_titles()[entry.run]
    return f"{title} [{size_name(entry.hidden or ())}]" if standings.cases.has_sizes else title


def _verdict(verdict: Verdict, fails_more: bool) -> str:
    if fails_more and not (verdict.is_clear and verdict.gap > 0):
        return tr("fails more often")
    if verdict.pairs < 2:
        return tr("too few results")
    if verdict.gap == 0 and verdict.p == 1:
        return tr("the same")
    p = "p < 0.001" if verdict.p < 0.001 else f"p = {verdict.p:.3f}"
    if not verdict.is_clear and verdict.is_usually_behind:
        return tr("usually behind, not proven ({p})", p=p)
    if not verdict.is_clear:
        return tr("within the noise ({p})", p=p)
    return tr("worse ({p})", p=p) if verdict.gap > 0 else tr("better ({p})", p=p)


def _iterations(entry: Entry) -> str:
    return notation.count(round(entry.spread("iterations").mean)) if entry.repeats else ""


def _evaluations(standings: Standings, entry: Entry) -> str:
    settings, mean = standings.experiment.runs[entry.run].settings, entry.spread("evaluations").mean
    return evaluations_text(round(mean), settings) if entry.repeats else ""


def _is_cut_short(standings: Standings) -> bool:
    done, total = standings.progress
    return done < total and not standings.running


def table(standings: Standings) -> Table:
    """Each method at its chosen size, then the baseline, then the other sizes."""
    cases, titles = standings.cases, standings.experiment.run_titles()
    first = standings.entries if standings.running else standings.contenders
    entries = list(dict.fromkeys([*first, *standings.entries]))
    verdicts, wins = {entry: entry.obstacle for entry in entries}, {}
    for contest in () if standings.running else standings.contests:
        verdicts[contest.best] = tr("best mean")
        for entry, verdict in contest.others.items():
            verdicts[entry] = _verdict(verdict, entry.failed > contest.best.failed)
            wins[entry] = tr("{count} of {total}", count=verdict.wins, total=verdict.pairs)
    chosen = [contest.best for contest in standings.size_contests.values()]

    def scores(name: str) -> list[str]:
        return [plus_minus(one.spread(name), shown_scale(standings, name)) for one in entries]

    columns = {tr("Name"): [titles[one.run] for one in entries]}
    if cases.has_sizes:
        sizes = [size_name(one.hidden or ()) + (" ★" if one in chosen else "") for one in entries]
        columns[tr("Size")] = sizes
    if chosen:
        columns[tr("Validation")] = scores("validation")
    columns[measure_name(standings)] = scores("value")
    if _is_cut_short(standings):
        columns[tr("Finished")] = [notation.count(len(one.repeats)) for one in entries]
    if any(one.failed for one in entries):
        columns[tr("Failed")] = [notation.count(one.failed) for one in entries]
    columns[tr("Iterations")] = list(map(_iterations, entries))
    columns[tr("Evaluations")] = [_evaluations(standings, one) for one in entries]
    columns[tr("Time")] = [notation.duration(one.seconds) if one.repeats else "" for one in entries]
    if wins:
        columns[tr("Wins")] = [wins.get(one, "") for one in entries]
    if any(verdicts.values()):
        columns[tr("Against the best")] = [one.obstacle or verdicts[one] for one in entries]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    if not math.isnan(standings.baseline.mean):
        baseline = plus_minus(standings.baseline, shown_scale(standings))
        cells = {tr("Name"): tr("Baseline"), measure_name(standings): baseline}
        rows.insert(len(first), [cells.get(heading, "") for heading in columns])
    return Table(list(columns), rows)


def _listed(standings: Standings, entries: Iterable[Entry]) -> str:
    titles = [title_of(standings, entry) for entry in entries]
    return ("; " if "," in "".join(titles) else ", ").join(titles)


def _on_methods(standings: Standings, contest: Contest) -> Iterator[str]:
    best, level = title_of(standings, contest.best), contest.level
    if not level:
        if all(verdict.is_clear and verdict.gap > 0 for verdict in contest.others.values()):
            yield tr("{name} is best, by more than the noise.", name=best)
        else:
            yield tr("{name} is best among those that fail least.", name=best)
        return
    if behind := [entry for entry in level if contest.others[entry].is_usually_behind]:
        yield tr(
            "{name} beat {others} in nearly every repeat, but by margins too uneven to prove it.",
            name=best,
            others=_listed(standings, behind),
        )
    if not (level := [entry for entry in level if entry not in behind]):
        return
    yield tr(
        "{name} has the best mean, but these repeats cannot tell it from {others}.",
        name=best,
        others=_listed(standings, level),
    )
    quickest, second, *_ = sorted([contest.best, *level], key=lambda one: one.seconds)
    if CLEARLY_QUICKER * quickest.seconds < second.seconds and not quickest.failed:
        yield tr("The quickest of them is {name}.", name=title_of(standings, quickest))


def _on_sizes(standings: Standings) -> Iterator[str]:
    if chosen := standings.chosen:
        yield tr(
            "The validation rows choose each method's size (★), and {name} over all.",
            name=title_of(standings, chosen),
        )
        if level := standings.size_contests[chosen.run].level:
            sizes = ", ".join(size_name(entry.hidden or ()) for entry in level)
            yield tr("These repeats cannot tell that size from {sizes}.", sizes=sizes)
        elif chosen.weights == max(entry.weights for entry in standings.entries):
            yield tr("It is the largest tried, so a larger one may do better still.")
    elif len(standings.cases.sizes) > 1 and not standings.cases.can_choose_size:
        yield tr("With no validation rows, no size is chosen.")


def conclusions(standings: Standings) -> Iterator[str]:
    for contest in standings.contests:
        yield from _on_methods(standings, contest)
    yield from _on_sizes(standings)
    verdicts = (one for contest in standings.contests for one in contest.others.values())
    if any(one.gap and not one.is_clear and one.pairs < FEW for one in verdicts):
        yield tr("So few repeats can miss a real difference.")
    repeats = [one for entry in standings.entries for one in entry.repeats]
    if failed := sum(one.has_failed for one in repeats):
        yield tr(
            "Runs that diverged or failed: {failed}. Those with no result, which the means leave "
            "out: {lost}.",
            failed=notation.count(failed),
            lost=notation.count(sum(math.isnan(one.value) for one in repeats)),
        )


def method(standings: Standings) -> str:
    """What was done, as a table's caption would say it."""
    cases, problem = standings.cases, standings.experiment.problem
    count, first, last = cases.count, cases.seed, cases.seed_of(cases.count - 1)
    if _is_cut_short(standings):
        text = tr("Mean ± standard deviation of the repeats that had finished when it was stopped.")
    elif cases.has_folds:
        text = tr("Mean ± standard deviation over {count} folds.", count=count)
    else:
        text = tr("Mean ± standard deviation over seeds {first} to {last}.", first=first, last=last)
    if problem.dataset and is_in_time_order(problem.dataset) and not cases.has_folds:
        shared = tr("Only the starting weights differ: for other test rows too, use folds.")
    elif problem.dataset:
        shared = tr("The methods share their splits and starting weights.")
    elif cases.keeps_starts:
        shared = tr("The methods share their signals, and each keeps its start.")
    elif cases.box:
        shared = tr("The methods share their starts, drawn at random on the map.")
    else:
        shared = tr("The methods share their starting weights, drawn afresh.")
    test = (
        tr("p is from a paired t test, with Holm's correction.")
        if standings.measure == "value"
        else tr("p is from a paired t test, with Nadeau and Bengio's and Holm's corrections.")
    )
    return " ".join(
        [text, shared, *([test] if len(standings.experiment.active_runs()) > 1 else [])]
    )
