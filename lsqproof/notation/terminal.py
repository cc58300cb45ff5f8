"""Trees as one line of Unicode mathematics."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from lsqproof.notation.names import SLOT, without_label
from lsqproof.notation.nodes import (
    UNSTATED,
    Component,
    Distribution,
    Dotted,
    Extremum,
    IndexedCall,
    Opaque,
)
from lsqproof.notation.printer import (
    REACHING,
    Printer,
    barred_body,
    decimal,
    derivative_parts,
    negated,
    powers,
)
from lsqproof.notation.vocabulary import ACCENTS, GREEK
from lsqproof.proof.expressions import (
    ONE,
    Add,
    Apply,
    At,
    Call,
    Declaration,
    Derivative,
    Div,
    Entry,
    Expr,
    Identity,
    Integral,
    Lim,
    Matrix,
    Mean,
    Mul,
    Node,
    Noise,
    Number,
    Optimum,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
    Trait,
    Vector,
)

_LOWERED = dict(
    zip("0123456789+−=()aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,", strict=True)
)
_RAISED = dict(zip("0123456789+−()ijkmnpT*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱʲᵏᵐⁿᵖᵀ*", strict=True))
_CHARACTERS = GREEK | {r"\dots": "…", SLOT: "□"}
_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥", "succ": "≻", "succeq": "⪰"}
_SIGNS |= {"follows": "∼", "independent": "⫫"}
_LAWS = {"normal": "N", "moments": "", "chi2": "χ²"}
_NAMES = _LAWS | {"eigmax": "λₘₐₓ", "eigmin": "λₘᵢₙ", "svmin": "σₘᵢₙ"}
_MARKS = {"transpose": "ᵀ", "pinv": "⁺", "adjoint": "ᴴ", "conj": "*"}
_FENCES = {"abs": "|{}|", "norm": "‖{}‖", "norm1": "‖{}‖₁", "frobenius": "‖{}‖_F", "inner": "⟨{}⟩"}


_FENCES["spectral"] = "‖{}‖₂"


@lru_cache(maxsize=4096)
def unicode(node: Node) -> str:
    return _Unicode().show(node)


_ACCENTS = {**ACCENTS, r"\dot": "\u0307", r"\ddot": "\u0308"}


def _script(text: str, mark: str) -> str:
    forms, tight = _LOWERED if mark == "_" else _RAISED, text.replace(" ", "")
    if all(character in forms for character in tight):
        return "".join(forms[character] for character in tight)
    return mark + (text if text.isalnum() else f"({text})")


def _accented(text: str, accent: str) -> str:
    if len(text) > 1 and text.isalpha() and accent == r"\bar":
        return f"mean({text})"
    return unicodedata.normalize("NFC", text[:1] + _ACCENTS[accent] + text[1:])


def _plain(name: str) -> str:
    """A name's LaTeX as characters."""
    name = re.sub(r"\\[A-Za-z]+", lambda found: _CHARACTERS.get(found[0], found[0]), name)

    def opened(found: re.Match[str]) -> str:
        command, inside = found.groups()
        if command in ("^", "_"):
            return _script(inside, command)
        return _accented(inside, command) if command in _ACCENTS else inside

    changes = 1
    while changes:
        name, changes = re.subn(r"(\\[A-Za-z]+|[_^]|)\{([^{}]*)\}", opened, name)
    return name.replace("\\", "")


class _Unicode(Printer):
    minus, times, dots = "−", "·", "…"

    def bracketed(self, text: str, pair: str = "()") -> str:
        return pair[0] + text + pair[1]

    def function_name(self, function: str) -> str:
        return _NAMES.get(function, function)

    def name(self, name: str, indexes: tuple[Expr, ...] = ()) -> str:
        head, label = without_label(name)
        label = _plain(label).replace(" ", "").replace("□", SLOT if indexes else "·")
        if label and head in ("S", "s", "r") and not indexes:  # no small y exists to match Sₓₓ
            return f"{head}_{label}"
        below = self.subscript(indexes, label)
        return _plain(head) + (_script(below, "_") if below else "")

    def factor(self, node: Expr, rest: Sequence[Expr]) -> str:
        fraction = isinstance(node, (Div, Derivative)) or (
            isinstance(node, Number) and not decimal(node.value)
        )
        return self.wrapped(node) if rest and fraction else super().factor(node, rest)

    def above(self, node: Expr) -> str:
        reaches = isinstance(node, (Add, Div, Derivative, Sum, Product, REACHING)) or (
            isinstance(node, Mul) and isinstance(node.factors[-1], (Sum, Product, Div))
        )
        return self.wrapped(node) if reaches else self.show(node)

    def below(self, node: Expr) -> str:
        fraction = isinstance(node, Number) and not decimal(node.value)
        plain = not (isinstance(node, Mul) or fraction or negated(node))
        return self.above(node) if plain else self.wrapped(node)

    def spelled(self, node: Node) -> str:
        show = self.show
        match node:
            case Number(value):
                return decimal(value) or str(value)
            case Symbol(name):
                return self.name(name)
            case Entry(name, indexes):
                return self.name(name, indexes)
            case Div():
                top, bottom = self.above(node.numerator), self.below(node.denominator)
                return f"{top} / {bottom}" if " " in top + bottom else f"{top}/{bottom}"
            case Pow(base, exponent):
                return self.base(base) + _script(show(exponent), "^")
            case Call():
                return self.call(node)
            case Apply(name, arguments):
                return f"{self.name(name)}({', '.join(map(show, arguments))})"
            case Sum() | Product():
                return f"{self.limits(node)} {self.summand(node)}"
            case Mean(body, index, size):
                bare = barred_body(node)
                if isinstance(bare, Symbol) and len(text := show(bare)) == 1:
                    return _accented(text, r"\bar")
                return (
                    f"mean({show(bare)})"
                    if bare
                    else self.wrapped(Sum(body, index, ONE, size) / size)
                )
            case Derivative(body, variable) if variable is UNSTATED:
                return f"∇{self.base(body)}"
            case Derivative():
                body, variables = derivative_parts(node)
                above = "∂" + (_script(str(len(variables)), "^") if variables[1:] else "")
                below = "".join(f"∂{show(variable)}" for variable in powers(variables))
                if self.is_fraction(node):
                    return f"{above}{show(body)}/{below}"
                return f"{above}/{below} {self.operand(body)}"
            case At(body, variables, values):
                pairs = zip(variables, values, strict=True)
                return f"({show(body)} at {', '.join(f'{show(a)} = {show(b)}' for a, b in pairs)})"
            case Matrix(rows) | Dotted(rows):
                return f"[{'; '.join(', '.join(map(show, row)) for row in rows)}]"
            case Identity():
                return "I" + (_script(show(node.size), "_") if node.size else "")
            case Vector(body, _, size):
                return "1" + _script(show(size), "_") if body is ONE else f"({self.listed(node)})ᵀ"
            case Relation(left, sign, right):
                return f"{show(left)} {_SIGNS.get(sign, sign)} {show(right)}"
            case Declaration(name, height, width):
                shape = show(height) if width is ONE else f"{self.term(height)}×{self.term(width)}"
                return f"{self.declared(name)} ∈ ℝ{_script(shape, '^')}"
            case Noise(variable, mean, variance, normal):
                return f"{show(variable)} ∼ {'N' * normal}({show(mean)}, {show(variance)})"
            case Opaque(text):
                return " ".join(text.split())
            case Extremum(kind, body, variables, constrained):
                below = f"[{self.arguments(variables)}]" if variables else ""
                return f"{kind}{below} {show(body)}{' subject to …' * constrained}"
            case Optimum(kind, body, variables, constraints):
                below = "".join(f", {show(gap)} = 0" for gap in constraints)
                return f"{kind}[{self.arguments(variables)}{below}] {show(body)}"
            case Lim(body, variable, end):
                return f"lim[{show(variable)} → {show(end) + '⁺' if end else '∞'}] {show(body)}"
            case Integral(body, variable, low, high):
                return f"∫[{show(low)}, {show(high)}] {self.term(body)} d{show(variable)}"
            case IndexedCall(name, indexes, arguments):
                return f"{self.name(name, indexes)}({self.arguments(arguments)})"
            case Component(body, indexes):
                return self.wrapped(body) + _script(self.indexes(indexes), "_")
            case Distribution(law, parameters):
                listed = self.arguments(parameters)
                return listed if law == "other" else f"{_LAWS.get(law, law)}({listed})"
            case Trait(name, quality):
                return f"{self.name(name)}: {quality}"
        raise TypeError(f"cannot print {type(node).__name__}")

    def limits(self, node: Sum | Product) -> str:
        sign, skip = ("Σ", node.skip) if isinstance(node, Sum) else ("Π", None)
        if node.low is ONE and node.high is Symbol("n") and skip is None:
            return sign + _script(self.name(node.index), "_")
        bounds = f"{self.name(node.index)}={self.show(node.low)}…{self.show(node.high)}"
        skipped = f",≠{self.show(skip)}" if skip else ""
        return f"{sign}[{bounds}{skipped}]".replace(" ", "")

    def call(self, node: Call) -> str:
        first = node.arguments[0]
        if node.function in _MARKS:
            return self.base(first) + _MARKS[node.function]
        if node.function == "kron":
            return self.bracketed(" ⊗ ".join(map(self.term, node.arguments)))
        if node.function == "sqrt":
            return "√" + self.base(first)
        if node.function == "delta":
            return "δ" + _script(self.indexes(node.arguments), "_")
        if fence := _FENCES.get(node.function):
            return fence.format(", ".join(map(self.show, node.arguments)))
        return self.function(node)
