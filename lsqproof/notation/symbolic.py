"""Trees to SymPy and back. Importing this module imports SymPy."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from lsqproof.errors import InputError
from lsqproof.notation.names import without_label
from lsqproof.notation.spelling import latex_name
from lsqproof.notation.terminal import unicode
from lsqproof.notation.vocabulary import GREEK
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Add,
    Apply,
    At,
    Call,
    Declaration,
    Derivative,
    Div,
    Entry,
    Expr,
    Function,
    Given,
    Identity,
    Matrix,
    Mean,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Product,
    Relation,
    Sign,
    Sum,
    Symbol,
    Vector,
    call,
    number,
)
from lsqproof.proof.verdicts import Shape

_FUNCTIONS: dict[Function, Any] = {
    "exp": sympy.exp,
    "log": sympy.log,
    "abs": sympy.Abs,
    "sign": sympy.sign,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "det": sympy.Determinant,
    "tr": sympy.Trace,
    "transpose": sympy.Transpose,
    "delta": sympy.KroneckerDelta,
}
_RELATIONS: dict[Sign, Any] = {
    "=": sympy.Eq,
    "!=": sympy.Ne,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
}
_ASSUMPTIONS: dict[str, Sign] = {
    "zero": "=",
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}


def _sympy_name(name: str) -> str:
    """`beta` for `\\beta` and `height` for `\\mathrm{height}`, as a SymPy user would type them."""
    if name in GREEK:
        return name[1:]
    word = name.removeprefix(r"\mathrm{").removesuffix("}").replace(r"\_", "_")
    return word if name.startswith(r"\mathrm{") and word.isidentifier() else name


def to_sympy(node: Node, shapes: Mapping[str, Shape] | None = None) -> Any:
    """With plain symbols, so that `sympy.Symbol("n")` and `IndexedBase("x")` match them."""
    shapes = shapes or {}
    done: dict[Node, Any] = {}

    def convert(part: Node) -> Any:
        if part not in done:
            done[part] = _converted(part, [convert(child) for child in part.children])
            if isinstance(part, Symbol) and part.name in shapes:
                sides = map(convert, shapes[part.name])
                done[part] = sympy.MatrixSymbol(_sympy_name(part.name), *sides)
        return done[part]

    return convert(node)


def _converted(node: Node, parts: list[Any]) -> Any:
    match node:
        case Number(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Symbol(name):
            return sympy.pi if name == r"\pi" else sympy.Symbol(_sympy_name(name))
        case Entry(name):
            return sympy.IndexedBase(_sympy_name(name))[tuple(parts)]
        case Add():
            return sum(parts[1:], parts[0]) if parts[0].is_Matrix else sympy.Add(*parts)
        case Neg():
            return -parts[0]
        case Mul():
            return sympy.prod(parts)
        case Div():
            return parts[0] / parts[1]
        case Pow():
            return parts[0] ** parts[1]
        case Call("sqrt"):
            return sympy.sqrt(parts[0])
        case Call("transpose") if not parts[0].is_Matrix:
            return parts[0]
        case Call("norm") if parts[0].is_Matrix:
            return sympy.sqrt(sympy.Trace(parts[0].T * parts[0]))
        case Call("diag"):
            return sympy.DiagMatrix(parts[0])
        case Call(function) if function in _FUNCTIONS:
            return _FUNCTIONS[function](*parts)
        case Call(function):
            return sympy.Function(function)(*parts)
        case Apply(name):
            return sympy.Function(_sympy_name(name))(*parts)
        case Sum(_, index, _, _, skip):
            total = sympy.Sum(parts[0], (sympy.Symbol(index), parts[1], parts[2]))
            if skip is None:
                return total
            kept = 1 - sympy.KroneckerDelta(sympy.Symbol(index), parts[3])
            return sympy.Sum(kept * parts[0], *total.limits[-1:])
        case Product(_, index):
            return sympy.Product(parts[0], (sympy.Symbol(index), parts[1], parts[2]))
        case Mean(_, index):
            return sympy.Sum(parts[0], (sympy.Symbol(index), 1, parts[1])) / parts[1]
        case Derivative():
            return sympy.Derivative(*parts)
        case At(_, variables):
            return sympy.Subs(parts[0], parts[1 : len(variables) + 1], parts[len(variables) + 1 :])
        case Matrix(rows):
            width = len(rows[0])
            cells = [parts[k : k + width] for k in range(0, len(parts), width)]
            blocks = any(part.is_Matrix for part in parts)
            return sympy.BlockMatrix(cells) if blocks else sympy.ImmutableMatrix(cells)
        case Identity(size) if size:
            return sympy.Identity(parts[0])
        case Vector(body, index):
            if body is ONE:
                return sympy.OneMatrix(parts[1], 1)
            row, column = sympy.Dummy("row"), sympy.Dummy("column")
            entry = sympy.Lambda((row, column), parts[0].subs(sympy.Symbol(index), row + 1))
            return sympy.FunctionMatrix(parts[1], 1, entry)
        case Relation(_, sign) if sign in _RELATIONS:
            return _RELATIONS[sign](*parts, evaluate=False)
    raise InputError(f"{unicode(node)} has no SymPy form")


def from_sympy(formula: Any) -> tuple[Expr | Relation, tuple[Given, ...]]:
    """The tree, and what its symbols' assumptions and shapes say."""
    reader = _Importer()
    for sign, kind in _RELATIONS.items():
        if isinstance(formula, kind):
            relation = Relation(reader.tree(formula.lhs), sign, reader.tree(formula.rhs))
            return relation, tuple(reader.givens)
    if isinstance(formula, bool | sympy.logic.boolalg.BooleanAtom):
        raise InputError(f"SymPy has already made this {formula}; use Eq(a, b, evaluate=False)")
    return reader.tree(formula), tuple(reader.givens)


class _Importer:
    def __init__(self) -> None:
        self.givens: dict[Given, None] = {}
        self.owners: dict[str, Any] = {}
        self.done: dict[Any, Expr] = {}

    def name(self, symbol: Any) -> str:
        text = str(symbol.name)
        name = text
        if not text.startswith("\\") and len(text) > 1:
            name = (
                "\\" + text if "\\" + text in GREEK else text if "{" in text else latex_name(text)
            )
        if isinstance(symbol, sympy.Dummy):
            name = f"{without_label(name)[0]}_{{({symbol.dummy_index})}}"
        if name == r"\pi" or self.owners.setdefault(name, symbol) != symbol:
            raise InputError(f"two different SymPy symbols are both called {text}")
        return name

    def assume(self, symbol: Any, tree: Expr) -> Expr:
        if symbol.is_real is False or symbol.is_commutative is False:
            raise InputError(f"{symbol} is not real; use MatrixSymbol for a matrix")
        if symbol.is_even is not None or symbol.is_prime:
            raise InputError(f"the assumptions on {symbol} are outside the theory")
        for assumption, sign in _ASSUMPTIONS.items():
            if getattr(symbol, f"is_{assumption}"):
                self.givens[Relation(tree, sign, ZERO)] = None
                break
        return tree

    def tree(self, formula: Any) -> Expr:
        if isinstance(formula, sympy.MatrixBase):
            return Matrix(tuple(tuple(map(self.tree, row)) for row in formula.tolist()))
        if not isinstance(formula, sympy.Basic):
            raise InputError(f"expected LaTeX or a SymPy formula, not {type(formula).__name__}")
        if formula not in self.done:
            self.done[formula] = self.leaf(formula) or self.branch(formula)
        return self.done[formula]

    def leaf(self, formula: Any) -> Expr | None:
        match formula:
            case sympy.Rational() | sympy.Float():
                return number(Fraction(str(formula)))
            case sympy.MatrixSymbol():
                name = self.name(formula)
                self.givens[Declaration(name, *map(self.tree, formula.shape))] = None
                return Symbol(name)
            case sympy.Symbol():
                symbol = Symbol(self.name(formula))
                # A whole number is an index or a size, which counts from 1 already.
                return symbol if formula.is_integer else self.assume(formula, symbol)
            case sympy.Idx():
                return self.tree(formula.label)
            case sympy.Indexed():
                name, indexes = self.name(formula.base), tuple(map(self.tree, formula.indices))
                self.assume(formula, Entry(name, tuple(map(Symbol, "ijkl"[: len(indexes)]))))
                return Entry(name, indexes)
            case MatrixElement(parent=sympy.MatrixSymbol() as parent):
                self.tree(parent)
                places = formula.args[1 : 2 if parent.shape[1] == 1 else 3]
                return Entry(self.name(parent), tuple(self.tree(place + 1) for place in places))
            case sympy.Identity():
                return Identity(self.tree(formula.rows))
            case sympy.ZeroMatrix():
                return ZERO
            case sympy.OneMatrix():
                rows, columns = (Vector(ONE, "i", self.tree(side)) for side in formula.shape)
                return rows if formula.cols == 1 else Mul((rows, columns.T))
        return {sympy.pi: Symbol(r"\pi"), sympy.E: call("exp", ONE)}.get(formula)

    def branch(self, formula: Any) -> Expr:
        match formula:
            case sympy.Add():
                return Add(tuple(map(self.tree, formula.args)))
            case sympy.Mul():
                return Mul(tuple(map(self.tree, formula.args)))
            case sympy.Pow() | sympy.MatPow():
                base, exponent = formula.args if formula.args[1:] else (formula.args[0], -1)
                if exponent == sympy.S.Half:
                    return call("sqrt", self.tree(base))
                return Pow(self.tree(base), self.tree(sympy.S(exponent)))
            case sympy.Sum() | sympy.Product():
                body = self.tree(formula.function)
                for index, low, high in formula.limits:
                    kind = Sum if isinstance(formula, sympy.Sum) else Product
                    (name,) = self.tree(index).names
                    body = kind(body, name, self.tree(low), self.tree(high))
                return body
            case sympy.Derivative() if all(
                n.is_Integer and n < 10 for _, n in formula.variable_count
            ):
                body = self.tree(formula.expr)
                for variable in formula.variables:
                    body = Derivative(body, self.tree(variable))
                return body
            case sympy.Subs():
                variables, point = (tuple(map(self.tree, part)) for part in formula.args[1:])
                return At(self.tree(formula.expr), variables, point)
            case sympy.BlockMatrix():
                return self.tree(formula.blocks)
            case AppliedUndef():
                return Apply(self.name(formula.func), tuple(map(self.tree, formula.args)))
        for function, kind in _FUNCTIONS.items():
            if isinstance(formula, kind):
                return call(function, *map(self.tree, formula.args))
        raise InputError(f"SymPy's {type(formula).__name__} is outside the theory")
