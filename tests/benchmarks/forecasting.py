"""The default forecast against plain rules: python -m tests.benchmarks.forecasting FILE…

Each figure is an RMSE over the rule's, as a geometric mean over seeds. For the forecast, the last
year is cut off the table first (or the last 10 periods, where there is no calendar).
"""

import sys
from pathlib import Path

import numpy as np

from core.lab.table_edits import table_experiment
from core.problems import read_problem
from core.problems.network.metrics import assess
from core.settings.toml_section import Context, Section
from core.studies.runs.results import solve

MADE_UP, ORIGINS = 30, 5


def made_up(kind, years, seed):
    random, t = np.random.default_rng(seed), np.arange(12 * years + 12)
    first, second = random.uniform(0, 2 * np.pi, 2)
    season = np.sin(2 * np.pi * t / 12 + first) + 0.4 * np.sin(4 * np.pi * t / 12 + second)
    noise = random.normal(size=len(t))
    y = {
        "Additive": 100 + t + 15 * season + 2 * noise,
        "Multiplicative": 100 * 1.01**t * (1 + 0.2 * season) * np.exp(0.02 * noise),
        "Noisy": 100 + 0.8 * t + 10 * season + 4 * noise,
        "Random walk": 100 + noise.cumsum(),
    }[kind]
    return ["month,y", *(f"{2000 + k // 12}-{k % 12 + 1:02},{v:.3f}" for k, v in enumerate(y))]


def trained(lines, seed):
    keys = {"kind": "network", "task": "forecast", "table_text": "\n".join(lines)}
    experiment = table_experiment(read_problem(Section(keys, context=Context(seed=seed))))
    runs = solve(experiment, seed)
    return assess(runs.problem_of(0), runs.results[0].point)


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def measured(lines, seed):
    """Ratios one step ahead and a year ahead; the share within the band; whether it warned."""
    y = np.array([float(line.rpartition(",")[2]) for line in lines[1:]])
    cycle = next(iter(trained(lines, seed).dataset.timeline.spacing.cycles), 0)
    ahead = cycle or 10
    found = trained(lines[:-ahead], seed)
    test, forecast = found.dataset.rows[found.dataset.parts == 2], found.forecast
    scores, future = found.metrics["test"], y[-ahead:]
    plain = y[-2 * cycle : -cycle] if cycle else y[-ahead - 1]
    values, lows, highs = (a[:ahead, 0] for a in (forecast.values, forecast.lows, forecast.highs))
    return (
        scores["rmse"] / scores["baseline"],
        scores["rmse"] / rms(y[test] - y[test - cycle]) if cycle else np.nan,
        rms(values - future[: len(values)]) / rms(plain - future),
        np.mean((lows <= future[: len(values)]) & (future[: len(values)] <= highs)),
        bool(found.shortfalls),
    )


def report(name, cases):
    rows = np.array([measured(*case) for case in cases], float)
    ratios, shares = np.exp(np.log(rows[:, :3]).mean(axis=0)), rows[:, 3:].mean(axis=0)
    cells = [*(f"{r:.2f}".replace("nan", "") for r in ratios), *(f"{s:.0%}" for s in shares)]
    print(f"| {name} | {' | '.join(cells)} |")
    return [*ratios, *shares]


def main(paths):
    print("| Series | Last value | Last season | A year ahead | In the band | Warned |")
    print("|---|---|---|---|---|---|")
    found = []
    for path in map(Path, paths):
        lines = path.read_text().splitlines()
        # Ending at several places, so that no one year decides.
        cuts = (len(lines) - k * max(1, len(lines) // 25) for k in range(ORIGINS))
        found.append(report(path.stem, [(lines[:cut], k) for k, cut in enumerate(cuts)]))
    if found:
        ratios, shares = np.hsplit(np.array(found), [3])
        print(
            "All:",
            np.exp(np.nanmean(np.log(ratios), axis=0)).round(2),
            shares.mean(axis=0).round(2),
        )
    for kind in ("Additive", "Multiplicative", "Noisy", "Random walk"):
        for years in (4, 10):
            seeds = range(1000, 1000 + MADE_UP)
            report(f"{kind}, {years} years", [(made_up(kind, years, s), 0) for s in seeds])


if __name__ == "__main__":
    main(sys.argv[1:])
