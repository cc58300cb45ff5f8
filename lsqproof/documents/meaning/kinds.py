"""Which names are scalars, vectors and matrices, judged by how they are used."""

import re
from collections.abc import Iterable
from itertools import filterfalse, pairwise
from typing import Literal

from lsqproof.documents.meaning.names import base, is_running, leaves, target_of
from lsqproof.documents.meaning.statements import Statement
from lsqproof.notation.names import is_capital, stem
from lsqproof.proof.expressions import (
    ONE,
    Add,
    At,
    Call,
    Declaration,
    Derivative,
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
    Sum,
    Symbol,
    Vector,
)

Kind = Literal["scalar", "column", "row", "matrix"]
_FORMS: dict[Kind, tuple[bool, bool]] = {
    "scalar": (False, False),
    "column": (True, False),
    "row": (False, True),
    "matrix": (True, True),
}
_KINDS = {form: kind for kind, form in _FORMS.items()}
_USUAL_SCALARS = {r"\pi", r"\sigma", r"\lambda", r"\eta", "n", "m", "N", "s"}
_DESIGNS = {"X", "A", "H", "Z", "J", r"\Phi"}
_COEFFICIENTS = {r"\beta", r"\theta", "w", "b"}
_X = Symbol("X")
_OF_MATRICES = ("det", "tr", "rank", "pinv", "frobenius")


def key(leaf: Symbol | Entry) -> str:
    """`x_i` may be a vector where `x` is not, so the two are filed apart."""
    return leaf.name if isinstance(leaf, Symbol) else leaf.name + "_"


def is_offset(term: Expr) -> bool:
    """Whether a term is named like an intercept, which stays a scalar beside a vector."""
    term = term.body if isinstance(term, Neg) else term
    return isinstance(term, Symbol) and bool(re.fullmatch(r"\\alpha|a|.*_\{0\}", base(term.name)))


def is_inverse(node: Node) -> bool:
    return isinstance(node, Pow) and isinstance(node.exponent, Neg)


class Kinds:
    """The kind that each name had when it was last used in a telling way."""

    def __init__(self, statements: list[Statement]) -> None:
        self.known: dict[str, Kind] = {}
        self._firm: set[str] = set()  # told by the statement in hand
        self._wide: set[str] = set()  # capitals that cannot be vectors
        self._coefficients: set[str] = set()  # that follow X, as in Xβ
        self.tall = {"X"}  # matrices that there is no reason to think square
        for statement in statements:
            for tree in statement.trees:
                self._survey(tree)
        # Until a name is used in a telling way, it is what it first turns out to be.
        first: dict[str, Kind] = {}
        for statement in statements:
            self.learn(statement)
            first |= {name: self.known[name] for name in self._firm if name not in first}
        self.known |= first

    def _survey(self, tree: Expr) -> None:
        for node in tree.walk():
            match node:
                case Mul(factors):
                    for factor, after in pairwise(factors):
                        scaled = isinstance(after, Pow) and not is_inverse(after)
                        if isinstance(factor, Symbol) and after is not factor.T and not scaled:
                            self._wide.add(factor.name)
                        if factor is _X and isinstance(after, Symbol):
                            self._coefficients |= {base(after.name)} & _COEFFICIENTS
                case Pow(Symbol(name)) if is_inverse(node):
                    self._wide.add(name)
                case Pow(body) if is_inverse(node):
                    parts = set(body.walk())
                    both = (p for p in parts if isinstance(p, Symbol) and p.T in parts)
                    self.tall |= {part.name for part in both if stem(part.name) in _DESIGNS}

    def learn(self, statement: Statement) -> None:
        self._firm = set()
        trees = statement.trees
        for fact in statement.facts:
            if isinstance(fact, Declaration):
                self._set(fact.name, _KINDS[fact.rows is not ONE, fact.columns is not ONE])
        for leaf in (leaf for tree in trees for leaf in leaves(tree)):
            bold = leaf.name.startswith((r"\mathbf", r"\boldsymbol")) and stem(leaf.name) == "x"
            if isinstance(leaf, Symbol | Entry) and (bold or leaf.name in statement.bold):
                self._mark(leaf, "matrix", firmly=bold or isinstance(leaf, Symbol), alone=True)
        nodes = [node for tree in trees for node in tree.walk()][::-1]
        for node in nodes:
            self._operands(node)
        listed = any(isinstance(node, Matrix | Mean) for node in nodes)
        if _X in nodes and self.of(_X) == "matrix" and not listed:  # beside X, x_i is its row
            for row in (node for node in nodes if isinstance(node, Entry) and node.name == "x"):
                self._mark(row, "column", firmly=is_running(row))
        for node in nodes:
            self._scalars(node)
        for _ in range(2):
            for node in nodes:
                if isinstance(node, Mul):
                    self._factors(node.factors)
                elif isinstance(node, Add):
                    self._alike(node.terms)
            if all(link.sign in ("=", ":=", "equiv", "approx") for link in statement.links):
                self._equated(trees)

    def named(self, name: str) -> Kind:
        return self.known.get(name) or self.known.get(base(name), "scalar")

    def of(self, tree: Expr) -> Kind:
        match tree:
            case Symbol() | Entry(_, (_,)):
                return self.named(key(tree))
            case Pow(body) if self.of(body) != "matrix":
                return "scalar"
            case Neg(body) | Div(body) | Pow(body) | Sum(body) | At(body) | Call("E", (body,)):
                return self.of(body)
            case Add(terms):
                return next((k for k in map(self.of, terms) if k != "scalar"), "scalar")
            case Mul(factors):
                return self._product(map(self.of, factors))
            case Call("transpose" | "pinv", (body,)):
                return _KINDS[_FORMS[self.of(body)][::-1]]
            case Call("Var" | "Cov" | "diag", (body, *_)):
                return "scalar" if self.of(body) == "scalar" else "matrix"
            case Derivative(body, variable):
                inner, outer = self.of(body), self.of(variable)
                return outer if inner == "scalar" else inner if outer == "scalar" else "matrix"
            case Identity():
                return "matrix"
            case Vector():
                return "column"
            case Matrix(rows):
                forms = [_FORMS[self.of(block)] for row in rows for block in row]
                tall, wide = (any(form[axis] for form in forms) for axis in (0, 1))
                return _KINDS[tall or len(rows) > 1, wide or len(rows[0]) > 1]
        return "scalar"

    @staticmethod
    def _product(kinds: Iterable[Kind]) -> Kind:
        runs: list[tuple[bool, bool]] = []
        for tall, wide in (_FORMS[kind] for kind in kinds if kind != "scalar"):
            if runs and runs[-1][1] == tall:
                tall = runs.pop()[0]
            if tall or wide:
                runs.append((tall, wide))
        return _KINDS[runs[0][0], runs[-1][1]] if runs else "scalar"

    def _set(self, name: str, kind: Kind) -> None:
        self.known[name] = kind
        self._firm.add(name)

    def _operands(self, node: Node) -> None:
        match node:
            case Call("transpose" | "norm" | "norm1" | "inner" as function, arguments):
                for argument in arguments:
                    kind: Kind = "matrix" if function == "transpose" else "column"
                    self._mark(argument, kind, firmly=True, alone=True)
            case Call(function, (body,)) if function in _OF_MATRICES:
                self._mark(body, "matrix", firmly=True, alone=True)
            case Pow(body) if is_inverse(node):
                for leaf in leaves(body) if not isinstance(body, Sum) else ():
                    if isinstance(leaf, Symbol) and is_capital(leaf.name) and "_" not in leaf.name:
                        self._mark(leaf, "matrix", firmly=False)

    def _scalars(self, node: Node) -> None:
        found: Iterable[Expr] = ()
        match node:
            case Div(_, Symbol() as below):
                found = [below]
            case Mean(Entry() as entry):
                found = [entry]
            case Sum(body) if any(map(is_running, leaves(body))):
                named = [
                    x for x in leaves(body) if isinstance(x, Symbol | Entry) and len(x.children) < 2
                ]
                told = any(key(x) in self._firm and self.of(x) != "scalar" for x in named)
                if not told and not any(map(self._is_row_by_column, body.walk())):
                    found = named
        for leaf in found:
            if isinstance(leaf, Symbol | Entry) and key(leaf) not in self._firm:
                self._set(key(leaf), "scalar")

    def _is_row_by_column(self, node: Node) -> bool:
        match node:
            case Mul((*_, Entry("x" | "X", (_,)), Symbol(name))):
                return base(name) in self._coefficients
        return False

    def _factors(self, factors: tuple[Expr, ...]) -> None:
        """Scalars are written first, so what follows a matrix or a row is an array."""
        for before, after in pairwise(factors):
            design = before is _X or (is_running(before) and "x" in before.names)
            if (
                isinstance(before, Symbol)
                and is_capital(before.name)
                and self.of(after) != "scalar"
            ):
                self._mark(before, "matrix", firmly=False)
            elif design and isinstance(after, Symbol) and base(after.name) in self._coefficients:
                self._mark(before, "matrix", firmly=True)
                self._mark(after, "column", firmly=True)
            if self.of(before) in ("matrix", "row") and not isinstance(before, Identity):
                plain = (
                    "_" not in after.name if isinstance(after, Symbol) else self.of(before) == "row"
                )
                self._mark(after, "matrix", firmly=plain and after is factors[-1])

    def _alike(self, parts: Iterable[Expr]) -> None:
        kinds = {self.of(part) for part in parts}
        if kind := next((k for k in ("column", "row", "matrix") if k in kinds), None):
            for part in filterfalse(is_offset, parts):
                self._mark(part, kind, firmly=False)

    def _equated(self, trees: list[Expr]) -> None:
        if len(trees) > 1 and isinstance(target := target_of(trees[0]), Symbol):
            kind = self.of(trees[1])
            self._wide |= {target.name} if kind == "matrix" else set()
            named = (x for x in leaves(trees[1]) if isinstance(x, Symbol | Entry))
            told = kind != "scalar" or any(key(leaf) in self.known for leaf in named)
            # A slip in the formula of a known vector does not make it a row or a matrix.
            changes = "scalar" in (kind, self.known.get(target.name, "scalar"))
            if told and changes and target is trees[0] and target.name not in self._firm:
                self._set(target.name, kind)
        self._alike(trees)

    def _mark(self, tree: Expr, kind: Kind, firmly: bool, alone: bool = False) -> None:
        """Note that the tree is no scalar.

        Unless `firmly`, what is known of its names stands. A name that is `alone` under a transpose
        or a norm is an array even if it is spelled like a scalar.
        """
        match tree:
            case Symbol() | Entry(_, (_,)):
                self._mark_name(tree, kind, firmly, alone)
            case Neg(body) | Div(body) | Sum(body) | Call("E", (body,)):
                self._mark(body, kind, firmly, alone and not isinstance(tree, Sum))
            case Call("Var" | "Cov", arguments):
                for argument in arguments:
                    self._mark(argument, "column", firmly=False)
            case Add(terms):
                for term in filterfalse(is_offset, terms):
                    self._mark(term, kind, firmly=False)
            case Mul(factors):
                capitals = [f for f in factors if isinstance(f, Symbol) and is_capital(f.name)]
                for capital in capitals:
                    self._mark(capital, "matrix", firmly=firmly)
                plain = all(self.of(factor) == "scalar" for factor in factors)
                if plain or (kind == "column" and self.of(tree) == "matrix"):
                    self._mark(factors[-1], kind, firmly=False)

    def _mark_name(self, leaf: Symbol | Entry, kind: Kind, firmly: bool, alone: bool) -> None:
        name, old = leaf.name, self.known.get(key(leaf))
        usual = stem(name) in _USUAL_SCALARS or name.startswith((r"\mathrm", r"\bar"))
        settled = old == "scalar" and key(leaf) in self._firm
        if (usual or settled) and not alone:
            return
        if not firmly and (old == "scalar" or (isinstance(leaf, Entry) and stem(name) not in "xX")):
            return
        narrow = stem(name) == "Y" or (kind == "column" and name not in self._wide)
        capital = is_capital(name) and isinstance(leaf, Symbol)
        if old in (None, "scalar") or (old == "matrix" and narrow and capital and not alone):
            self._set(key(leaf), "matrix" if capital and not narrow else "column")
            if base(name) != name:
                self.known.setdefault(base(name), self.known[key(leaf)])
        elif firmly:
            self._firm.add(key(leaf))
