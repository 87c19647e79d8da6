"""A trained network as a function in the language that MATLAB and Octave share.

That leaves out double quotes, `!=`, `+=`, `#`, `endif` and indexing a call's result. It uses no
toolbox, and `bsxfun` where MATLAB before 2016 would not broadcast.
"""

import re
from pathlib import Path
from typing import Any, ClassVar

from core.base.i18n import tr
from core.problems.network.saved_model import Model
from core.studies.training.functions import series
from core.studies.training.functions.language import (
    Code,
    Language,
    example,
    identifier,
    input_keys,
    introduction,
)

_PREDICT = """\
function $results = $name(cases)
$introduction
    [inputs, example] = the_inputs();
    if nargin == 0
        cases = example;
    end
    if ischar(cases)
        cases = cellstr(cases);
    elseif ~iscell(cases)
        cases = num2cell(cases);
    end
    if numel(inputs) == 1
        cases = cases(:);
    end
    if size(cases, 2) ~= numel(inputs)
        error('ladera:count', '%s', $wrong_count);
    end

    $about_fill
    parts = cell(numel(inputs), 1);
    blank = true(1, size(cases, 1));
    for k = 1:numel(inputs)
        [units, gap] = feval(inputs{k}.coding, cases(:, k)', inputs{k});
        units(:, gap) = repmat(inputs{k}.fill', 1, sum(gap));
        parts{k} = units;
        blank = blank & gap;
    end
    a = vertcat(parts{:});
    unknown = blank | any(isnan(a), 1);

    $about_layers
    [W, b] = the_weights();
$layers
    a(:, unknown) = NaN;

$kind
end

$transfers

$codings

function check_range(values, column)
    if any(values < column.range(1) | values > column.range(2))
        warning('ladera:range', '%s: %s', column.name, $is_outside);
    end
end

function [values, gap] = as_numbers(cells)
    written = cellfun('isclass', cells, 'char');
    gap = cellfun('isempty', cells);
    values = NaN(size(cells));
    values(~written & ~gap) = cellfun(@double, cells(~written & ~gap));
    gap = gap | (~written & isnan(values));
    if any(written)
        values(written) = str2double(strrep(cells(written), ',', '.'));
        gap(written) = ismember(plain(cells(written)), {$gap_words}) | gap(written);
    end
    values(imag(values) ~= 0) = NaN;
    values = real(values);
end

function texts = plain(texts)
    texts = lower(strtrim(regexprep(texts, '\\s+', ' ')));
end

function text = utf8(bytes)
    text = native2unicode(uint8(bytes), 'UTF-8');
end

function [inputs, example] = the_inputs()
    $about_inputs
$inputs
$example
end

function [W, b] = the_weights()
    $about_weights
$weights
end
"""
_REGRESSION = """\
$names
$centres
$spreads
    predicted = bsxfun(@plus, bsxfun(@times, a', spreads), centres);"""
_CLASSIFICATION = """\
$names
    scores = a';
    [~, best] = max(scores, [], 2);
    predicted = reshape(names(best), [], 1);
    predicted(any(isnan(scores), 2)) = {''};"""
_NUMBER = """\
function [units, gap] = code_number(cells, column)
    $about_number
    [values, gap] = as_numbers(cells);
    if any(isnan(values) & ~gap)
        error('ladera:number', '%s: %s', column.name, $is_no_number);
    end
    gap = gap | ismember(values, column.gaps) | abs(values) > 1e100;
    check_range(values(~gap), column);
    units = (values - column.centre) / column.spread;
end"""
_DATE = """\
function [units, gap] = code_date(cells, column)
    $about_date
    [values, gap] = as_numbers(cells);
    days = values - datenum(1970, 1, 1);
    is_datenum = values >= datenum(1600, 1, 1) & values < datenum(2200, 1, 1);
    for k = find(~gap & ~is_datenum)
        days(k) = days_of(strtrim(num2str(cells{k})), column);
    end
    check_range(days(~gap), column);
    days = min(max(days, column.range(1)), column.range(2));
    units = (days - column.centre) / column.spread;
end

function days = days_of(text, column)
    if column.day_first
        $day_first
    else
        $month_first
    end
    $rewritings
    n = [sscanf(text, '%d%*c%d%*c%d%*c%d:%d:%f')', 0, 0, 0];
    if isempty(regexp(text, '$date', 'once')) ...
            || n(2) < 1 || n(2) > 12 || n(3) < 1 || n(3) > eomday(n(1), n(2))
        error('ladera:date', '%s: %s', column.name, $is_no_date);
    end
    days = datenum(n(1), n(2), n(3)) - datenum(1970, 1, 1);
    days = days + (3600 * n(4) + 60 * n(5) + n(6)) / 86400;
end"""
_LABEL = """\
function [units, gap] = code_label(cells, column)
    $about_label
    [values, gap] = as_numbers(cells);
    written = cellfun('isclass', cells, 'char');
    codes = zeros(size(cells));
    if any(written)
        [~, codes(written)] = ismember(plain(cells(written)), plain(column.labels));
    end
    for k = 1:numel(column.values)
        if sum(column.values == column.values(k)) == 1
            codes(codes == 0 & values == column.values(k)) = k;
        end
    end
    gap = gap & codes == 0;
    if any(codes == 0 & ~gap)
        warning('ladera:label', '%s: %s', column.name, $is_unknown);
    end
    units = double(bsxfun(@eq, (1:numel(column.labels))', codes));
    units(:, codes == 0) = NaN;
end"""
_TRANSFERS = {
    "logsig": "a = 1 ./ (1 + exp(-n));",
    "tansig": "a = tanh(n);",
    "purelin": "a = n;",
    "relu": "a = max(n, 0);",
    "softmax": "a = exp(bsxfun(@minus, n, max(n, [], 1)));\n"
    "    a = bsxfun(@rdivide, a, sum(a, 1));",
    "poslin": "a = max(n, 0);",
    "satlin": "a = min(max(n, 0), 1);",
    "satlins": "a = min(max(n, -1), 1);",
    "hardlim": "a = double(n >= 0);",
    "hardlims": "a = 2 * (n >= 0) - 1;",
}
_KEYWORDS = """
    arguments break case catch classdef continue do else elseif end end_try_catch
    end_unwind_protect endarguments endclassdef endenumeration endevents endfor endfunction endif
    endmethods endparfor endproperties endspmd endswitch endwhile enumeration events for function
    global if methods otherwise parfor persistent properties return spmd switch try until
    unwind_protect unwind_protect_cleanup while struct true false Inf names centres spreads
    lags reach differences season seasons floors targets
"""
_UNPRINTABLE = re.compile(r"([^ -~]+)")


class Matlab(Language):
    title, suffix, comment_mark, continuation = "MATLAB / Octave", ".m", "%", " ..."
    transfers: ClassVar = _TRANSFERS
    codings: ClassVar = {"number": _NUMBER, "date": _DATE, "label": _LABEL}
    # A file named after a function that it calls would call itself.
    reserved = frozenset(
        re.findall(
            r"(?<![$\w])\w+",
            " ".join([_KEYWORDS, _PREDICT, _REGRESSION, _CLASSIFICATION, *codings.values(),
                      series.MATLAB, *_TRANSFERS, *_TRANSFERS.values()]),
        )
    )  # fmt: skip

    def usable_path(self, path: Path) -> Path:
        return path.with_name(identifier(path.stem, self.reserved) + self.suffix)

    def text(self, text: str) -> str:
        """In ASCII, since MATLAB before 2020 reads a file in the system's encoding."""
        pieces = [
            f"utf8({list(piece.encode())})" if k % 2 else "'" + piece.replace("'", "''") + "'"
            for k, piece in enumerate(_UNPRINTABLE.split(text))
            if piece or not text
        ]
        return pieces[0] if len(pieces) == 1 else f"[{', '.join(pieces)}]"

    def rewriting(self, pattern: str, replacement: str) -> str:
        return f"""text = regexprep(text, '{pattern}', '{replacement.replace(chr(92), "$")}');"""

    def _value(self, value: Any, indent: str = " " * 12, opening: str = "") -> str:
        if isinstance(value, list):
            start, end = "{}" if any(isinstance(one, str) for one in value) else "[]"
            return self.wrapped(opening + start, map(self._value, value), end, indent)
        if isinstance(value, str):
            return opening + self.text(value)
        if isinstance(value, Code):
            return f"{opening}@{value.text}"
        return opening + repr(value).lower().replace("nan", "NaN").replace("inf", "Inf")

    def _assignment(self, variable: str, value: Any) -> str:
        return self._value(value, " " * 8, f"    {variable} = ") + ";"

    def _input(self, place: int, keys: dict[str, Any]) -> str:
        # Without the outer braces, `struct` would make one struct for each label.
        items = (
            self._value(value, opening=f"'{key}', " + ("{" if key == "labels" else ""))
            + ("}" if key == "labels" else "")
            for key, value in keys.items()
        )
        return self.wrapped(f"    inputs{{{place}}} = struct(", items, ");", " " * 8)

    def _weights(self, model: Model) -> str:
        lines = []
        for m, (W, b) in enumerate(model.network.matrices(model.weights), 1):
            rows = (self.wrapped(" " * 8, map(self._value, r), ";", " " * 12) for r in W.tolist())
            biases = self._value(b.tolist(), " " * 8, f"    b{{{m}}} = ")
            lines += [f"    W{{{m}}} = [", *rows, "    ];", biases + "';"]
        return "\n".join(lines)

    def _introduction(self, model: Model) -> str:
        usage = tr(
            "cases has a row for each case and a column for each input, in the table's own units: "
            "a matrix, or a cell array if there are labels or dates. NaN or [] is a gap. The "
            "inputs and an example are in the_inputs, below. With no cases, it runs the example."
        )
        results = (
            tr("predicted has each case's class. scores has a column for each class in names: "
               "its probability, after softmax.")
            if model.classifies
            else tr("predicted has a row for each case, and a column for each target in names.")
        )  # fmt: skip
        return "\n%\n".join(map(self.comment, introduction(model, usage, results)))

    def source(self, model: Model, name: str) -> str:
        if not (ahead := model.series):
            return self._network(model, name, self._introduction(model))
        constants = series.constants(ahead) | {"targets": len(model.targets)}
        paragraphs = introduction(model, series.usage(ahead, name))
        return self.filled(
            series.MATLAB,
            model,
            name=name,
            introduction="\n%\n".join(map(self.comment, paragraphs)),
            constants="\n".join(map(self._assignment, constants, constants.values())),
            too_few=self.text(series.too_few(ahead)),
        ) + self._network(model, "one_step", "")

    def _network(self, model: Model, name: str, about: str) -> str:
        transfer, targets = model.network.transfer, model.targets
        template = _PREDICT.replace("$codings", "\n\n".join(self.coding_functions(model)))
        template = template.replace("$kind", _CLASSIFICATION if model.classifies else _REGRESSION)
        return self.filled(
            template,
            model,
            name=name,
            results="[predicted, scores, names]" if model.classifies else "[predicted, names]",
            introduction=about,
            layers="\n".join(
                f"    a = {f}(bsxfun(@plus, W{{{m}}} * a, b{{{m}}}));"
                for m, f in enumerate(transfer, 1)
            ),
            transfers="\n\n".join(
                f"function a = {f}(n)\n    {self.transfers[f]}\nend"
                for f in dict.fromkeys(transfer)
            ),
            names=self._assignment("names", list(model.class_names or (t.name for t in targets))),
            centres=self._assignment("centres", [target.centre for target in targets]),
            spreads=self._assignment("spreads", [target.spread for target in targets]),
            inputs="\n".join(
                self._input(place, input_keys(one)) for place, one in enumerate(model.inputs, 1)
            ),
            example=self._assignment("example", list(map(example, model.inputs))),
            weights=self._weights(model),
        )
