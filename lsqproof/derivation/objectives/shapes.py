"""The shapes that the givens of an objective leave out.

An objective is a number, which settles more than a claim does. Each name is tried as a number, a
column or a matrix, the likeliest first, until the sizes fit.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count, islice, pairwise

from lsqproof.derivation.objectives.quadratic import Minimisation
from lsqproof.derivation.trees import Alphabet, bare, extent, is_running, terms
from lsqproof.errors import InputError
from lsqproof.notation.editing import replaced, rewritten
from lsqproof.notation.latex import latex
from lsqproof.notation.names import is_capital
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Declaration,
    Div,
    Entry,
    Expr,
    Identity,
    Matrix,
    Mean,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Sum,
    Symbol,
    Vector,
    call,
    number,
)
from lsqproof.proof.statement.trees import without_offset
from lsqproof.proof.verdicts import Undecided

Size = Expr | int  # a whole number stands for one that is still open
Sides = tuple[Size, Size] | None  # None for a number, which multiplies anything

_OF_ARRAYS = ("transpose", "norm", "norm1", "frobenius", "inner", "tr", "diag", "pinv", "det")
_MOST_TRIED = 3000
_SCALAR_NORM = 5  # the cost of a norm around one number, as in Σ‖yᵢ − a − b xᵢ‖²


class ShapesError(InputError):
    pass


class _Misfit(Exception):
    pass


def with_shapes(problem: Minimisation, numbers: Collection[str]) -> Minimisation:
    """`numbers` are the bare names that the givens call real."""
    with suppress(ShapesError):
        if (tree := _with_intercepts(problem)) is not problem.tree:
            return _shaped(replace(problem, tree=tree), numbers)
    try:
        return _shaped(problem, numbers)
    except ShapesError:
        if (tree := rewritten(problem.tree, _as_norm)) is problem.tree:
            raise
        return _shaped(replace(problem, tree=tree), numbers)


def _with_intercepts(problem: Minimisation) -> Expr:
    """The b of ‖y − Xw − b‖ is added to each entry, unless the rest shows it to be a vector."""

    def change(node: Expr) -> Expr | None:
        parts = [part.body if isinstance(part, Neg) else part for part in terms(node)]
        alone = [part for part in parts if part in problem.unknowns]
        inner = {factor for part in parts if isinstance(part, Mul) for factor in part.factors}
        if len(alone) == 1 and alone[0] not in inner and inner.intersection(problem.unknowns):
            return replaced(node, {alone[0]: alone[0] * Vector(ONE, "i", Symbol("n"))})
        return None

    shown = (n.children[0] for n in problem.tree.walk() if _shows_an_array(n) and n.children)
    inside = [part for part in shown if not is_running(part)]
    return rewritten(problem.tree, lambda node: change(node) if node in inside else None)


def _as_norm(node: Expr) -> Expr | None:
    """Physicists square a vector."""
    if isinstance(node, Pow) and node.exponent is TWO and isinstance(node.base, Add):
        return call("norm", node.base) ** 2
    return None


def _shaped(problem: Minimisation, numbers: Collection[str]) -> Minimisation:
    facts = [given for given in problem.givens if isinstance(given, Relation)]
    trees = [problem.tree, *problem.constraints, *facts]
    nodes = [node for tree in trees for node in tree.walk()]
    declared = {g.name: g for g in problem.givens if isinstance(g, Declaration)}
    if not (declared or any(map(_shows_an_array, nodes))):
        return problem
    real = (key for key in map(_key, nodes) if bare(key) in numbers)
    costs = _costs(problem, nodes, {*real, *declared})
    best: tuple[int, _Fit] | None = None
    for cost, kinds in islice(_likeliest_first(costs), _MOST_TRIED):
        if best and cost >= best[0]:
            break
        try:
            fit = _Fit(kinds, declared, trees)
        except _Misfit:
            continue
        if not best or cost + fit.cost < best[0]:
            best = cost + fit.cost, fit
    if best:
        return best[1].applied(problem)
    raise ShapesError(
        "the shapes do not fit, or do not make the objective a number; "
        "give them, as in --given 'X \\in R^{n \\times p}', and write the norm of a matrix with _F"
    )


def _shows_an_array(node: Node) -> bool:
    if isinstance(node, Relation):
        return node.sign in ("succ", "succeq")
    return isinstance(node, Vector | Matrix) or getattr(node, "function", "") in _OF_ARRAYS


def _key(node: Node) -> str:
    """As a declaration names it."""
    if isinstance(node, Entry) and len(node.indexes) == 1 and is_running(node):
        return node.name + "_"
    return node.name if isinstance(node, Symbol) else ""


def _is_capital(name: str) -> bool:
    """In any font."""
    return is_capital(re.sub(r"\\math[a-z]+\{([A-Z])\}", r"\1", name))


def _costs(
    problem: Minimisation, nodes: Sequence[Node], known: set[str]
) -> dict[str, dict[str, int]]:
    """How unlikely each kind is for each name that may be an array."""
    numbers: list[Expr] = []
    leading, applied_to, turned = set[str](), set[str](), set[str]()
    for node in nodes:
        match node:
            case Sum(_, index, low, high):
                numbers += Symbol(index), low, high
            case Entry(_, indexes):
                numbers += indexes
            case Vector(_, _, size) | Mean(_, _, size) | Identity(Expr() as size):
                numbers.append(size)
            case Pow(_, exponent):
                numbers.append(exponent)
            case Relation(Symbol() | Entry() as name, ">" | ">=" | "<" | "<=", _):
                known.add(_key(name))
            case Call("transpose", (body,)):
                turned.add(_key(body))
            case Mul(factors):
                leading |= set(map(_key, factors[:-1]))
                for front, factor in pairwise(factors):
                    if not _key(front) or _is_capital(_key(front)):
                        applied_to |= {_key(factor)} if front.names else set()
    known = known.union(*(tree.names for tree in numbers))
    keys = dict.fromkeys(filter(None, map(_key, nodes)))
    costs = {}
    for key in (key for key in keys if key not in known):
        whole = key.rstrip("_")
        if key != whole and key not in turned and (whole in keys or whole in problem.shapes):
            continue  # the entries of a vector
        if _is_capital(key):
            costs[key] = {"matrix": 0, "number": 3}
        elif key in applied_to or key in turned:
            costs[key] = {"column": 0, "number": 3, "row": 5}
        else:
            costs[key] = {"number": 0, "column": 2 + 2 * (key in leading), "row": 6}
        if key in turned:
            del costs[key]["number"]
    return costs


def _likeliest_first(costs: dict[str, dict[str, int]]) -> Iterator[tuple[int, dict[str, str]]]:
    options = [list(kinds.items()) for kinds in costs.values()]
    waiting = [(0, (0,) * len(options), 0)]
    while waiting:
        cost, picks, start = heappop(waiting)
        yield cost, {name: o[j][0] for name, o, j in zip(costs, options, picks, strict=True)}
        for place in range(start, len(options)):
            own, j = options[place], picks[place]
            if own[j + 1 :]:
                further = (*picks[:place], j + 1, *picks[place + 1 :])
                heappush(waiting, (cost + own[j + 1][1] - own[j][1], further, place))


class _Fit:
    """The sizes under one choice of kinds. The first tree is the objective."""

    def __init__(
        self, kinds: dict[str, str], declared: dict[str, Declaration], trees: Sequence[Node]
    ) -> None:
        self._fresh, self._same = count(), dict[Size, Size]()
        self.open: dict[str, tuple[Size, Size]] = {
            name: (
                ONE if kind == "row" else next(self._fresh),
                ONE if kind == "column" else next(self._fresh),
            )
            for name, kind in kinds.items()
            if kind != "number"
        }
        self.shapes = self.open | {name: (d.rows, d.columns) for name, d in declared.items()}
        self.ones: list[Size] = []  # the length of each vector of ones, in the order of writing
        self.cost, self._arrays, self._sums = 0, list[tuple[Sides, bool]](), list[Sum]()
        self._reaches: list[tuple[str, Expr]] = []  # the last entry that a sum takes of a vector
        self._equal(self._of(trees[0]), None)
        for tree in trees[1:]:
            self._of(tree)
        for name, last in sorted(self._reaches, key=lambda pair: -without_offset(pair[1])[1]):
            if isinstance(self._root(self.open[name][0]), int):
                self._join(self.open[name][0], last)
        for sides, summed in self._arrays:
            if self._is_number(sides):
                if not summed:
                    raise _Misfit
                self.cost += _SCALAR_NORM
        calls = (node for tree in trees[1:] for node in tree.walk() if isinstance(node, Call))
        turned = {_key(node.children[0]) for node in calls if node.function == "transpose"}
        for name, sides in self.open.items():
            if kinds[name] != "matrix" and self._is_number(sides):
                raise _Misfit
            # A matrix is seldom a single row, and nor is the Cᵀ of a constraint.
            single = ONE in map(self._root, sides[: 1 + (name in turned)])
            self.cost += 4 * (kinds[name] == "matrix" and single)

    def _root(self, size: Size) -> Size:
        while size in self._same:
            size = self._same[size]
        return size

    def _join(self, first: Size, second: Size) -> None:
        first, second = sorted(map(self._root, (first, second)), key=lambda s: isinstance(s, int))
        if isinstance(second, int) and first != second:
            self._same[second] = first
        elif first != second:
            raise _Misfit

    def _equal(self, first: Sides, second: Sides) -> None:
        for pair in zip(first or (ONE, ONE), second or (ONE, ONE), strict=True):
            self._join(*pair)

    def _is_number(self, sides: Sides) -> bool:
        return not sides or all(self._root(size) is ONE for size in sides)

    def _is_entry(self, name: str) -> bool:
        return name in self.open and f"{name}_" not in self.shapes

    def _of(self, node: Node) -> Sides:
        if isinstance(node, Sum):
            self._sums.append(node)
            sides = self._of(node.body)
            self._sums.pop()
            return sides
        parts = list(map(self._of, node.children))
        match node:
            case Entry(name, (index,)) if self._is_entry(name):
                for whole in (s for s in self._sums if index.names == {s.index}):
                    with suppress(Undecided):
                        last = extent(ONE, replaced(index, {Symbol(whole.index): whole.high}))
                        self._reaches.append((name, last))
            case Symbol() | Entry():
                return self.shapes.get(_key(node))
            case Vector(body, _, size):
                self.ones += [next(self._fresh)] * (body is ONE)
                return self.ones[-1] if body is ONE else size, ONE
            case Identity(size):
                order = size or next(self._fresh)
                return order, order
            case Add() | Relation(_, "=", _):
                sized = [p for p, c in zip(parts, node.children, strict=True) if c is not ZERO]
                for pair in pairwise(sized):
                    self._equal(*pair)
                return sized[0] if sized else None
            case Relation(_, "succ" | "succeq", _):
                self._arrays.append((parts[0], True))
                self._equal(parts[0], parts[0] and parts[0][::-1])
            case Neg() | Mean():
                return parts[0]
            case Div():
                self._equal(parts[1], None)
                return parts[0]
            case Mul():
                return self._product(parts)
            case Pow():
                self._equal(parts[0], parts[0] and parts[0][::-1])
                return parts[0]
            case Call(function):
                return self._call(function, parts)
            case Matrix(rows):
                if not all(map(self._is_number, parts)):
                    raise InputError(f"write the objective without the blocks of {latex(node)}")
                return number(len(rows)), number(len(rows[0]))
        return None

    def _product(self, factors: Sequence[Sides]) -> Sides:
        """A run of factors that makes a number may stand beside anything."""
        found: Sides = None
        for sides in factors:
            if sides and not self._is_number(sides):
                if found and not self._is_number(found):
                    self._join(found[1], sides[0])
                    sides = found[0], sides[1]
                found = sides
        return found

    def _call(self, function: str, parts: Sequence[Sides]) -> Sides:
        sides = parts[0]
        if function in _OF_ARRAYS:
            self._arrays.append((sides, bool(self._sums) and function == "norm"))
        match function, sides:
            case "transpose" | "pinv", (rows, columns):
                return columns, rows
            case "diag", (rows, columns):
                self._join(columns, ONE)
                return rows, rows
            case "norm" | "norm1" | "inner", (rows, columns):
                self._join(columns, columns if self._root(rows) is ONE else ONE)
                self._equal(sides, parts[-1])
            case "tr" | "det", (rows, columns):
                self._join(rows, columns)
            case "frobenius" | "rank" | "abs", _:
                pass
            case _:
                self._equal(sides, None)
        return None

    def applied(self, problem: Minimisation) -> Minimisation:
        """With a letter for each open size: p for that of the unknowns, and n for the next."""
        trees = (problem.tree, *problem.constraints)
        ones = (n for t in trees for n in t.walk() if isinstance(n, Vector) and n.body is ONE)
        blank = {name for node in ones for name in node.size.names}
        sized = (x for sides in self.shapes.values() for x in map(self._root, sides))
        taken = problem.names - blank | {n for x in sized if isinstance(x, Expr) for n in x.names}
        taken |= {n for t in trees for s in t.walk() if isinstance(s, Sum) for n in s.high.names}
        alphabet, lengths = Alphabet(taken), iter(self.ones)

        def size(side: Size, wishes: str = "n k q m r d l s N K M") -> Expr:
            if isinstance(root := self._root(side), int):
                self._same[root] = root = alphabet.symbol(wishes)
            return root

        def with_lengths(node: Expr) -> Expr:
            if isinstance(node, Vector) and node.body is ONE:
                return replace(node, size=size(next(lengths)))
            return node.map(with_lengths)

        for key in filter(self.open.__contains__, map(_key, problem.unknowns)):
            size(self.open[key][0], "p q d k m r l s")
        shapes = [
            Declaration(name, *map(size, sides))
            for name, sides in self.open.items()
            if not self._is_number(sides)
        ]
        tree = with_lengths(problem.tree)
        constraints = tuple(c.map(with_lengths) for c in problem.constraints)
        givens = (g.map(with_lengths) if isinstance(g, Relation) else g for g in problem.givens)
        return replace(problem, tree=tree, constraints=constraints, givens=(*shapes, *givens))
