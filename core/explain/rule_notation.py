"""A rule's line as a book would print it: β₁ m[k−1] for beta1*m, and gᵀp for dot(g, p)."""

import re
from collections.abc import Callable

from core.base import notation
from core.methods.rule.statements import Statement, identity
from core.problems.formula.tokens import BRACKETS, Token, partners

_SIGNS = {"-": "−", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}
_SPACED = {"+", "-", "/", "<", ">", *_SIGNS}
_BEGINNINGS = {"number", "constant", "variable", "function", "open", r"\frac", *BRACKETS}
_ENDINGS = {"number", "constant", "variable", "close", *BRACKETS.values()}
# One name or number, with any subscript.
_SIMPLE = re.compile(r"[^ ()\[\]^/−]+(\[[^\]]*\])?")


def symbol(name: str, index: str = "") -> str:
    """Of a name as it was typed. The `index` goes after any subscript of its own."""
    stem, _, below = identity(name).partition("_")
    stem = re.sub("^d(?=[xg]$)", "Δ", stem)
    stem = re.sub(
        "[0-9]+$", lambda digits: "".join(notation.subscript(int(d)) for d in digits[0]), stem
    )
    if below == "hat":
        # Many fonts misplace a combining hat.
        stem, below = f"{stem}′", ""
    below = ",".join(filter(None, (below, index)))
    return f"{stem}[{below}]" if below else stem


def right_side(statement: Statement, show: Callable[[Token], str], times: str = " ") -> str:
    """`show` gives what to print for a name."""
    target, sign, tokens = statement
    text = _Printer(show, times).expression(tokens[:-1])
    if sign.kind == "=":
        return text
    operator = {"+=": " + ", "-=": " − ", "*=": times, "/=": " / "}[sign.kind]
    is_loose = " + " in text or " − " in text or text[0] == "−" or sign.kind == "/="
    is_compared = any(token.kind[0] in "<>=!" for token in tokens)
    return show(target) + operator + (_tight(text) if is_loose or is_compared else text)


def _tight(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"


class _Printer:
    def __init__(self, show: Callable[[Token], str], times: str) -> None:
        self._show, self._times = show, times

    def expression(self, tokens: list[Token]) -> str:
        closing, text, at = partners(tokens), "", 0
        # After a divisor or a loose exponent, a factor with no sign would seem a part of it.
        is_trailing = False
        while at < len(tokens):
            token, follows = tokens[at], at > 0 and tokens[at - 1].kind in _ENDINGS
            after = tokens[at + 1].kind if at + 1 < len(tokens) else ""
            times = " · " if is_trailing or after in ("number", "+", "-") else self._times
            if follows and token.kind in _BEGINNINGS:
                text += " · " if is_trailing else self._times
            if token.kind == "*":
                text, is_trailing = text + times, False
            elif token.kind == "function" and after in BRACKETS:
                end = closing[at + 1]
                call = self._call(token.text, self._arguments(tokens[at + 2 : end]))
                is_raised = end + 1 < len(tokens) and tokens[end + 1].kind in ("^", "raised")
                is_divisor = at > 0 and tokens[at - 1].kind in ("/", "^")
                # gᵀp and H⁻¹g read as products, and √v reaches as far as the reader likes.
                is_product = token.text in ("dot", "solve", "outer")
                needs_brackets = (is_raised and (is_product or call[0] == "√")) or (
                    is_divisor and is_product and (token.text != "dot" or end + 1 < len(tokens))
                )
                text, at = text + (f"({call})" if needs_brackets else call), end
            elif token.kind in ("^", "raised") and (end := self._exponent_end(tokens, at + 1)):
                inner = tokens[at + 2 : end] if after in BRACKETS else [tokens[end]]
                exponent = self.expression(inner)
                text += f"^{_tight(exponent)}" if "[" in exponent else f"^[{exponent}]"
                at = end
            elif token.kind == r"\frac":
                # Each of its two parts is in braces, or is one token.
                middle = closing.get(at + 1, at + 1) + 1
                end = closing.get(middle, middle)
                above, below = tokens[at + 1 : middle], tokens[middle : end + 1]
                text, at = f"{text}({self.expression(above)} / {self.expression(below)})", end
            elif token.kind in BRACKETS:
                end = closing[at]
                text, at = f"{text}({self.expression(tokens[at + 1 : end])})", end
            else:
                if token.kind in ("/", "^") or (follows and token.kind in _SPACED):
                    is_trailing = token.kind in ("/", "^")
                text += self._token(token, follows)
            at += 1
        return text

    @staticmethod
    def _exponent_end(tokens: list[Token], at: int) -> int:
        """Its last token, or 0 if it is not one name, number or pair of brackets."""
        end = partners(tokens).get(at, at)
        is_plain = tokens[at].kind in ("number", "constant", "variable", *BRACKETS)
        is_raised_again = end + 1 < len(tokens) and tokens[end + 1].kind in ("^", "raised")
        return end if is_plain and not is_raised_again else 0

    def _token(self, token: Token, follows: bool) -> str:
        kind = token.kind
        if kind == "variable":
            return self._show(token)
        if kind in _SPACED:
            return f" {_SIGNS.get(kind, kind)} " if follows else _SIGNS.get(kind, kind)
        if kind == "function":
            return "√" if token.text == "√" else f"{token.text} "
        return "π" if token.text == "pi" else notation.true_minus(token.text)

    def _arguments(self, tokens: list[Token]) -> list[str]:
        arguments: list[list[Token]] = [[]]
        depth = 0
        for token in tokens:
            depth += (token.kind in BRACKETS) - (token.kind in BRACKETS.values())
            if token.kind in (",", ";") and not depth:
                arguments.append([])
            else:
                arguments[-1].append(token)
        return list(map(self.expression, arguments))

    @staticmethod
    def _call(name: str, arguments: list[str]) -> str:
        first, last = arguments[0], arguments[-1]
        # pᵀH p needs no brackets.
        forms = {
            "dot": f"{_tight(first)}ᵀ{last if re.fullmatch(r'H [^ ]+', last) else _tight(last)}",
            "outer": f"{_tight(first)} {_tight(last)}ᵀ",
            "solve": f"{_tight(first)}^[−1]{_tight(last)}",
            "norm": f"‖{first}‖",
            "abs": f"|{first}|",
            "sqrt": f"√{_tight(first)}",
            "√": f"√{_tight(first)}",
            "grad": f"∇F({first})",
            "value": f"F({first})",
        }
        return forms.get(name, f"{name}({', '.join(arguments)})")
