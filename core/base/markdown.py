"""The one reading of Markdown, which the window and the report both show.

It is CommonMark with tables, strikethrough and $…$ mathematics. Nothing in it names a thing to
fetch, and what cannot be set is shown as it was typed.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from core.base.mathematics import Formula, formula

# Each takes milliseconds to set.
MOST_FORMULAS = 300
# While a table is cut into cells, a character that no text has stands for the bars of $|x|$.
_MATHEMATICS, _BAR = re.compile(r"(?<![\d\\])\$(?![\s$])[^$\n]*(?<![\s\\])\$(?!\d)"), "\ufdd0"


def read(text: str) -> list[Token]:
    """markdown-it's tokens, without links or images. A "formula" has its Formula in `meta`."""
    tokens, numbers = _parse(text), count()
    for token in tokens:
        if token.children:
            token.children = list(_inline(token.children, numbers))
    return tokens


def formulas_in(text: str) -> Iterator[Formula]:
    """Each is set only when it is asked for."""
    inline = (child for token in _parse(text) for child in token.children or ())
    typed = [one.content for one in inline if one.type.startswith("math_inline")]
    return filter(None, map(formula, typed[:MOST_FORMULAS]))


def _parse(text: str) -> list[Token]:
    tokens: list[Token] = []
    guarded = _MATHEMATICS.sub(lambda span: span[0].replace("|", _BAR), text)
    for token in _parser().parse(guarded):
        for one in (token, *(token.children or ())):
            one.content = one.content.replace(_BAR, "|")
        if token.level >= _parser().options["maxNesting"] - 1:
            # markdown-it drops whatever is nested deeper.
            return [Token("code_block", "code", 0, content=text)]
        if token.type == "math_block":
            shown = Token("math_inline", "", 0, content=token.content, markup="$$")
            tokens += [
                Token("paragraph_open", "p", 1, attrs={"align": "center"}),
                Token("inline", "", 0, children=[shown]),
                Token("paragraph_close", "p", -1),
            ]
        else:
            if style := token.attrs.pop("style", None):
                token.attrs["align"] = str(style).removeprefix("text-align:")
            tokens.append(token)
    return tokens


def as_html(text: str, image_tag: Callable[[Formula], str]) -> str:
    tokens = read(text)
    for child in (child for token in tokens for child in token.children or ()):
        if child.type == "formula":
            child.type, child.content = "html_inline", image_tag(child.meta["formula"])
    return str(_parser().renderer.render(tokens, _parser().options, {})).strip()


def _inline(tokens: list[Token], numbers: Iterator[int]) -> Iterator[Token]:
    addresses = []
    for place, token in enumerate(tokens):
        match token.type:
            case "link_open":
                addresses.append(_address(token))
            case "link_close":
                yield Token("text", "", 0, content=addresses.pop())
            case "image":
                yield Token("text", "", 0, content=token.content + _address(token))
            case "math_inline":
                yield _mathematics(token, next(numbers))
            case "math_inline_double":
                # On a line of its own.
                yield from [Token("hardbreak", "br", 0)] if place > 0 else []
                yield _mathematics(token, next(numbers))
                yield from [Token("hardbreak", "br", 0)] if place < len(tokens) - 1 else []
            case _:
                yield token


def _address(token: Token) -> str:
    return f" ({' '.join(str(value) for value in token.attrs.values() if value)})"


def _mathematics(token: Token, number: int) -> Token:
    if number < MOST_FORMULAS and (shown := formula(token.content)):
        return Token("formula", "", 0, content=token.content, meta={"formula": shown})
    return Token("code_inline", "code", 0, content=token.markup + token.content + token.markup)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """A star that follows a value starts no emphasis: it is a*b*c, x**2 or x*."""
    before, known = state.src[max(state.pos - 1, 0) : state.pos], len(state.delimiters)
    is_found = emphasis.tokenize(state, silent)
    if before.isalnum() or before in (")", "]"):
        for delimiter in state.delimiters[known:]:
            delimiter.open = False
    return is_found


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A row with too many cells keeps the rest in its last, where Markdown would drop them."""
    known = len(state.tokens)
    is_found = table(state, start, end, silent)
    cells: list[Token] = []
    for token in state.tokens[known:]:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and (lines := cells[-1].map):
            typed = escapedSplit(getLine(state, lines[0]).strip().removeprefix("|"))
            if "".join(typed[len(cells) :]).strip():
                cells[-1].content = "|".join(typed[len(cells) - 1 :]).removesuffix("|").strip()
            cells = []
    return is_found


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Anything else, such as w[1](k), is text."""
        return url.startswith(("http://", "https://", "mailto:"))

    def normalizeLink(self, url: str) -> str:
        return url


@cache
def _parser() -> MarkdownIt:
    # A reference that nothing cites would vanish.
    parser = _Parser("js-default").disable(["reference", "autolink"])
    parser.inline.ruler.at("emphasis", _emphasis)
    parser.block.ruler.at("table", _table, {"alt": ["paragraph"]})
    # With these, "$5 and $10" is money.
    return parser.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        allow_labels=False,
        allow_blank_lines=False,
        double_inline=True,
    )
