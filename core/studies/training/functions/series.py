"""For a network that forecasts: the function that feeds it a series, one step after another.

These follow `core.datasets.series.lagging`, and take a past with no gaps.
"""

from typing import Any

from core.base.i18n import tr
from core.datasets.series.forecaster import Forecaster

PYTHON = """\
def predict(recent, steps=1):
    rows = [list(row) if is_list(row) else [row] for row in getattr(recent, "values", recent)]
    rows = [[as_number(cell) for cell in row] for row in rows]
    if len(rows) < REACH or any(len(row) != len(SERIES) or isnan(sum(row)) for row in rows):
        raise ValueError($too_few)
    series = [[coded_value(row[k], k) for row in rows] for k in range(len(SERIES))]
    forecast = []
    for t in range(len(rows), len(rows) + steps):
        $about_departures
        u = [z[t - lag] - usual(z, t - lag, k) for k, z in enumerate(series) for lag in LAGS]
        outputs = network([0.0 if isnan(one) else one for one in u])
        values = []
        for k, (a, target) in enumerate(zip(outputs, TARGETS)):
            series[k].append(usual(series[k], t, k) + a * target["spread"] + target["centre"])
            values.append(decoded_value(series[k][t], k))
        for z in series[len(TARGETS) :]:
            z.append(z[-1])
        forecast.append(values if len(values) > 1 else values[0])
    return forecast


def usual(z, t, k):
    $about_usual
    def change(t):
        return z[t] - z[t - 1] if DIFFERENCES else z[t]

    if t < DIFFERENCES:
        return nan
    last = z[t - 1] if DIFFERENCES else 0.0
    if SEASON == 0 or k >= len(TARGETS):
        return last
    earlier = range(t - SEASON, DIFFERENCES - 1, -SEASON)[:SEASONS]
    return last + sum(map(change, earlier)) / len(earlier) if earlier else nan


def coded_value(y, k):
    $about_floors
    if k >= len(FLOORS):
        return y
    return log(y) if y > FLOORS[k] else log(FLOORS[k]) + y / FLOORS[k] - 1


def decoded_value(z, k):
    if k >= len(FLOORS):
        return z
    return exp(min(z, 700)) if z > log(FLOORS[k]) else FLOORS[k] * (1 + z - log(FLOORS[k]))
"""
MATLAB = """\
function [predicted, series] = $name(recent, steps)
$introduction
$constants
    if nargin < 1
        recent = ones(reach, numel(series));
    end
    if nargin < 2
        steps = 1;
    end
    if numel(series) == 1
        recent = recent(:);
    end
    if size(recent, 1) < reach || size(recent, 2) ~= numel(series) || any(isnan(recent(:)))
        error('ladera:count', '%s', $too_few);
    end
    z = double(recent);
    $about_floors
    for k = 1:numel(floors)
        z(:, k) = log(max(z(:, k), floors(k))) + min(z(:, k) / floors(k) - 1, 0);
    end
    rule = struct('differences', differences, 'season', season, 'seasons', seasons, ...
        'targets', targets);
    for t = size(recent, 1) + (1:steps)
        $about_departures
        u = zeros(numel(lags), numel(series));
        for k = 1:numel(lags)
            u(k, :) = z(t - lags(k), :) - usual(z, t - lags(k), rule);
        end
        u(isnan(u)) = 0;
        expected = usual(z, t, rule);
        z(t, :) = z(t - 1, :);
        z(t, 1:targets) = expected(1:targets) + one_step(u(:)');
    end
    predicted = z(size(recent, 1) + 1:end, 1:targets);
    for k = 1:numel(floors)
        above = predicted(:, k) - log(floors(k));
        predicted(:, k) = floors(k) * (exp(max(above, 0)) + min(above, 0));
    end
end

function expected = usual(z, t, rule)
    $about_usual
    expected = zeros(1, size(z, 2));
    if t <= rule.differences
        expected(:) = NaN;
    elseif rule.differences
        expected = z(t - 1, :);
    end
    if rule.season > 0
        own = 1:rule.targets;
        earlier = t - rule.season * (1:rule.seasons)';
        earlier = earlier(earlier > rule.differences);
        w = z(earlier, own);
        if rule.differences
            w = w - z(earlier - 1, own);
        end
        expected(own) = expected(own) + sum(w, 1) / numel(earlier);
    end
end

"""


def constants(series: Forecaster) -> dict[str, Any]:
    lagging = series.lagging
    return {
        "series": [one.name for one in series.sources],
        "lags": list(lagging.lags),
        "reach": lagging.reach,
        "differences": int(lagging.differences),
        "season": lagging.season,
        "seasons": lagging.seasons,
        "floors": list(lagging.floors),
    }


def usage(series: Forecaster, function: str) -> str:
    return tr(
        "{function}(recent, steps) forecasts the next steps periods. recent has the latest values, "
        "oldest first, with no gaps: at least {least} periods, and better {most}. With several "
        "series, each period is a row of them.",
        function=function, least=series.lagging.reach, most=series.lagging.depth,
    )  # fmt: skip


def too_few(series: Forecaster) -> str:
    return tr(
        "expected {count} periods or more, each with a number for every series",
        count=series.lagging.reach,
    )
