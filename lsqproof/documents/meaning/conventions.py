"""What names mean by custom, for a document that does not define them."""

import re
from collections.abc import Mapping

from lsqproof.documents.meaning.models import RESIDUALS, Model
from lsqproof.documents.meaning.names import Leaf, renamed
from lsqproof.documents.meaning.outline import Outline
from lsqproof.proof.expressions import (
    ONE,
    Add,
    Entry,
    Expr,
    Mean,
    Mul,
    Relation,
    Sum,
    Symbol,
    call,
)

# Customs that differ between books, each with its usual variants and its rare ones.
CUSTOMS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "s": (("n-1", "n"), ("1",)),
    "S": (("1",), ("n-1", "n", "uncentred")),
    "residual": (("observed first",), ("fitted first",)),
    "SSR": (("regression", "residual"), ()),
}
Choice = Mapping[str, str]

_MOMENT = re.compile(r"(s|\\sigma|S|L|l|\\mathrm\{(?:SS|SP)\})_\{(?:\\mathrm\{)?([xyXY]{1,2})\}?\}")
_CORRELATION = re.compile(r"r(_\{(?i:xy|yx|x,y)\})?")
_SUMS_OF_SQUARES = {
    **dict.fromkeys(("TSS", "SST", "SSTO", "SStot", "SSTot", "SStotal", "SSTotal"), "total"),
    **dict.fromkeys(("RSS", "SSE", "SSres", "SSRes", "SSerr"), "residual"),
    **dict.fromkeys(("ESS", "SSM", "SSreg", "SSReg"), "regression"),
}
_I = Symbol("i")


def custom_of(leaf: Leaf) -> str | None:
    if moment := _MOMENT.fullmatch(leaf.name):
        return "s" if moment[1] in ("s", r"\sigma") else "S"
    if leaf.name in (r"\mathrm{SSR}", r"\mathrm{SSE}"):
        return "SSR"
    return "residual" if _is_residual(leaf.name) else None


def _is_residual(name: str) -> bool:
    return name in ("e", "r") or (name.startswith(r"\hat{") and name[5:-1] in RESIDUALS)


def _sum(body: Expr, size: Expr) -> Expr:
    return Sum(body, "i", ONE, size)


def _deviation(name: str, size: Expr) -> Expr:
    return Entry(name, (_I,)) - Mean(Entry(name, (_I,)), "i", size)


def _product_moment(first: str, second: str, size: Expr) -> Expr:
    one, other = _deviation(first, size), _deviation(second, size)
    return _sum(one**2 if first == second else Mul((one, other)), size)


def conventional(
    leaf: Leaf, model: Model | None, outline: Outline, size: Expr, choice: Choice
) -> Relation | None:
    """The customary definition of a name."""
    name, custom = leaf.name, custom_of(leaf)
    variant = choice.get(custom, CUSTOMS[custom][0][0]) if custom else None
    scalar = isinstance(leaf, Symbol) and outline.kinds.of(leaf) == "scalar"

    def data(letter: str) -> str:
        return (
            letter
            if letter in outline.names
            else letter.swapcase()
            if letter.swapcase() in outline.names
            else letter.lower()
        )

    x, y = data("x"), model.response.name if model else data("y")
    if scalar and (moment := _MOMENT.fullmatch(name)):
        letters = [x if letter in "xX" else y for letter in moment[2]]
        if variant == "uncentred":
            return Relation(leaf, "=", _sum(Mul(tuple(Entry(v, (_I,)) for v in letters)), size))
        value = _product_moment(letters[0], letters[-1], size)
        value = {"n-1": value / (size - 1), "n": value / size}.get(variant or "", value)
        return Relation(leaf, "=", value if len(letters) == 2 else call("sqrt", value))
    if scalar and _CORRELATION.fullmatch(name):
        spreads = (call("sqrt", _product_moment(v, v, size)) for v in (x, y))
        return Relation(leaf, "=", _product_moment(x, y, size) / Mul(tuple(spreads)))
    word = re.sub(r"\\mathrm|[{}_]", "", name)
    part = variant if word == "SSR" else _SUMS_OF_SQUARES.get(word)
    if (word, variant) == ("SSE", "residual") and r"\mathrm{SSR}" in outline.names:
        part = "regression"  # where R stands for residual, E stands for explained
    if part == "total":
        return Relation(Symbol(name), "=", _product_moment(y, y, size))
    if model is None:
        return None
    fitted = Entry(rf"\hat{{{y}}}", (_I,))
    if part:
        centre = (
            Entry(y, (_I,)) - fitted
            if part == "residual"
            else fitted - Mean(Entry(y, (_I,)), "i", size)
        )
        return Relation(Symbol(name), "=", _sum(centre**2, size))
    if scalar and name == "R":
        unexplained = _sum((Entry(y, (_I,)) - fitted) ** 2, size) / _product_moment(y, y, size)
        return Relation(leaf**2, "=", ONE - unexplained)
    if scalar:
        return None

    def like_response(name: str) -> Expr:
        response = model.response
        return Entry(name, response.indexes) if isinstance(response, Entry) else Symbol(name)

    if name == fitted.name:
        estimates = {p.name: outline.estimate(p.name) for p in model.parameters}
        return Relation(like_response(name), "=", renamed(model.signal, estimates))
    if custom == "residual":
        observed, predicted = model.response, like_response(fitted.name)
        gap = observed - predicted if variant == "observed first" else predicted - observed
        return Relation(like_response(name), "=", gap)
    return None


def usual_model(names: set[str], matrices: bool) -> Model | None:
    """The model that β, or β₀ and β₁, belong to when none is stated."""
    y = "Y" if "Y" in names and "y" not in names else "y"
    noise = r"\epsilon" if r"\epsilon" in names else r"\varepsilon"
    if matrices:
        beta = Symbol(r"\beta")
        stated = r"\hat{\beta}" in names and "X" in names
        return (
            Model(Symbol(y), Symbol("X") * beta, Symbol(noise), (beta,), None) if stated else None
        )
    if r"\hat{\beta}_{1}" not in names or any("beta" in n and "_{2}" in n for n in names):
        return None
    intercept, slope = Symbol(r"\beta_{0}"), Symbol(r"\beta_{1}")
    line = intercept + slope * Entry("x" if "x" in names else "X", (_I,))
    return Model(Entry(y, (_I,)), line, Entry(noise, (_I,)), (intercept, slope), None)


def closed_forms(model: Model, outline: Outline, size: Expr) -> list[Relation]:
    """The least-squares estimates of a straight line, or of y = Xβ."""
    y = model.response.name

    def estimate(parameter: Expr) -> Symbol:
        assert isinstance(parameter, Symbol)
        return Symbol(outline.estimate(parameter.name))

    match model.signal:
        case Mul((Symbol() as design, beta)) if model.parameters == (beta,):
            value = (design.T * design) ** -ONE * design.T * model.response
            return [Relation(estimate(beta), "=", value)]
        case Add((Symbol() as a, Mul((Symbol() as b, Entry(x, (_,)))))) | Add(
            (Mul((Symbol() as b, Entry(x, (_,)))), Symbol() as a)
        ):
            means = [Mean(Entry(name, (_I,)), "i", size) for name in (x, y)]
            return [
                Relation(
                    estimate(b), "=", _product_moment(x, y, size) / _product_moment(x, x, size)
                ),
                Relation(estimate(a), "=", means[1] - estimate(b) * means[0]),
            ]
    return []
