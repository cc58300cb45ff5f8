"""A formula with each defined name written out, and the warrants that this took."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from lsqproof.notation.editing import rewritten
from lsqproof.notation.nodes import UNSTATED, Component
from lsqproof.notation.terminal import unicode
from lsqproof.proof.expressions import (
    TWO,
    Apply,
    At,
    Derivative,
    Entry,
    Expr,
    Pow,
    Symbol,
    Vector,
    call,
)
from lsqproof.proof.statement.givens import unsquared
from lsqproof.proof.statement.trees import substitute
from lsqproof.semantics.kinds import Kinds
from lsqproof.semantics.models import closed_forms, lifted, residuals
from lsqproof.semantics.names import (
    Leaf,
    Named,
    base,
    derivatives,
    free_indexes,
    hatted,
    is_derived,
    is_ordinary,
    is_running,
    leaves,
    method_of,
    names_in,
    renamed,
    unbolded,
)
from lsqproof.semantics.scope import Binding, Scope, Warrant, filed_as
from lsqproof.semantics.standard import standard

DEEPEST = 12  # definitions inside one another


@dataclass(frozen=True, eq=False)
class _Use:
    """Of a definition, or of a custom that has `variants`."""

    variants: int = 1
    warrant: Warrant | None = None
    formula: tuple[Expr, Expr] | None = None  # with the name that it was written for


_Table = dict[Expr, tuple[Expr, tuple[_Use, ...]]]


@lru_cache(maxsize=512)
def _table(*settings: Hashable) -> _Table:
    """The attempts at one line, and its edits, unfold the same parts again and again."""
    return {}


@dataclass
class Unfolding:
    scope: Scope
    kinds: Kinds
    size: Expr
    restated: bool = False  # take each name's latest formula, not its definition
    random: bool = False  # write responses and estimates in terms of the noise
    variant: int = 0  # of the customs that differ between books
    frozen: frozenset[str] = frozenset()  # variables, whatever defines them
    described: frozenset[str] = frozenset()  # in words that may not mean what custom does
    _uses: list[_Use] = field(default_factory=list)
    _open: list[Hashable] = field(default_factory=list)
    _inner: _Table = field(default_factory=dict)  # within the definition of one name

    def __call__(self, tree: Expr) -> Expr:
        table = self._inner if self._open else self._outer
        if found := table.get(tree):
            self._uses += found[1]
            return found[0]
        start = len(self._uses)
        value = self._unfolded(tree)
        table[tree] = value, tuple(dict.fromkeys(self._uses[start:]))
        if not self._open:
            self._inner.clear()  # so that no result depends on what was unfolded before
        return value

    @cached_property
    def _outer(self) -> _Table:
        customs = self.variant, self.described
        return _table(
            self.scope, self.kinds, self.size, self.restated, self.random, self.frozen, *customs
        )

    @property
    def warrants(self) -> list[Warrant]:
        return list(dict.fromkeys(use.warrant for use in dict.fromkeys(self._uses) if use.warrant))

    @property
    def variants(self) -> int:
        """How many the customs that were used have."""
        return max((use.variants for use in self._uses), default=1)

    @property
    def folded(self) -> dict[Expr, Expr]:
        """The name that each formula first had."""
        names: dict[Expr, Expr] = {}
        for formula, name in (use.formula for use in self._uses if use.formula):
            names.setdefault(formula, name)
        return names

    def apart(self) -> "Unfolding":
        """One with the same settings that keeps its own record."""
        return replace(self, _uses=[], _open=[], _inner={})

    def _unfolded(self, tree: Expr) -> Expr:
        if isinstance(tree, Derivative) and (tree in self._open or not self._filed(tree)):
            body = self(tree.body)
            variable = (
                self._variable(tree.body, body) if tree.variable is UNSTATED else tree.variable
            )
            # ∂Q(β̂)/∂β is taken at β̂.
            present = {
                base(name): name for name in body.names if variable.names.isdisjoint(body.names)
            }
            return Derivative(
                body,
                renamed(
                    variable,
                    {x: present[base(x)] for x in names_in(variable) if base(x) in present},
                ),
            )
        if isinstance(tree, At):
            return self._at(tree)
        square = isinstance(tree, Pow) and tree.exponent is TWO and isinstance(tree.base, Named)
        leaf = unsquared(tree) if square else tree
        key = (leaf.name, len(leaf.children)) if isinstance(leaf, Named) else filed_as(leaf)
        skipped = (
            key in self._open
            or len(self._open) > DEEPEST
            or getattr(leaf, "name", "") in self.frozen
        )
        binding = None if skipped else self.binding(leaf)
        if binding is None or (square and not isinstance(binding.target, Pow)):
            return tree.map(self)
        self._open.append(key)
        value = self._instance(binding, leaf)
        self._open.pop()
        if value is None:
            return tree.map(self)
        if isinstance(binding.target, Pow) and isinstance(leaf, Named) and not square:
            value = call("sqrt", value)
        self._uses.append(_Use(1, binding.warrant, (value, tree)))
        return value

    def _variable(self, written: Expr, body: Expr) -> Expr:
        """What a gradient is by, where it does not say."""
        binding = self.binding(written)
        if binding and isinstance(binding.target, Apply) and len(binding.target.arguments) == 1:
            return binding.target.arguments[0]
        problem = self.scope.problem(body.names)
        unknowns = [
            x for x in leaves(body) if problem and base(x.name) in problem.objective.unknowns
        ]
        return unknowns[0] if len(unknowns) == 1 else UNSTATED

    def _at(self, tree: At) -> Expr:
        inner = replace(self, frozen=self.frozen | names_in(*tree.variables), _inner={})
        return At(inner(tree.body), tree.variables, tuple(map(self, tree.values)))

    def _filed(self, key: Hashable) -> Binding | None:
        return (
            self.scope.restated.get(key) if self.restated else None
        ) or self.scope.definitions.get(key)

    def binding(self, leaf: Expr) -> Binding | None:
        """The author's definition, else what the model or custom says."""
        if own := self._filed(filed_as(leaf)):
            return own
        if not isinstance(leaf, Named):
            return None
        whole, each = leaf.name, (leaf.name, (None,) * max(1, len(leaf.children)))
        if isinstance(leaf, Entry):
            table = unbolded(whole).upper() if len(leaf.indexes) == 2 else whole
            found = self._filed(each) or self._filed(whole) or self._filed(table)
        else:
            found = self._filed(each) if self.kinds.of(leaf) == "column" else None
            found = found if found and self.kinds.of(found.body) == "scalar" else None
        return (
            found
            or self._of_model(leaf)
            or self._estimated(leaf)
            or self._customary(leaf)
            or self._respelled(leaf)
        )

    def _of_model(self, leaf: Named) -> Binding | None:
        models = [m for m in self.scope.models if leaf.name in (m.error.name, m.response.name)]
        for model in sorted(
            models, key=lambda m: (not m.noise, type(m.response) is not type(leaf))
        )[:1]:
            warrant = Warrant(f"the model at {model.where}", section=self.scope.section)
            if self.random and leaf.name == model.response.name:
                unstated = replace(warrant, text=f"{warrant.text} has an added error", sort="guess")
                return Binding(
                    model.response, model.signal + model.error, warrant if model.noise else unstated
                )
            if not self.random and model.noise and leaf.name == model.noise.name:
                return Binding(model.noise, model.response - model.signal, warrant)
        return None

    def _estimated(self, leaf: Named) -> Binding | None:
        name = leaf.name
        if name == base(name) or (method_of(name) and not is_ordinary(name)):
            return None
        problem = self.scope.problem(frozenset([name]))
        if problem and base(name) in problem.objective.unknowns:
            objective, warrant = problem
            if not self.random:
                return None
            forms = closed_forms(objective.model) if objective.model and objective.is_plain else {}
            if base(name) in forms:
                return Binding(Symbol(name), forms[base(name)], warrant)
            return self.scope.restated.get(name)
        # The hat on a name that lists the parameters is on each of them.
        plain = self._filed(base(name)) if isinstance(leaf, Symbol) else None
        problem = self.scope.problem(plain.body.names) if plain else None
        if plain and problem and names_in(plain.body) <= problem.objective.unknowns:
            return replace(
                plain,
                target=leaf,
                body=renamed(plain.body, {p: hatted(p) for p in plain.body.names}),
            )
        return None

    def _customary(self, leaf: Named) -> Binding | None:
        if leaf.name in self.scope.unknowns:
            return None  # a parameter may be called R
        if not (forms := standard(leaf, self.scope, self.kinds, self.size)):
            return None
        posed = self.scope.objective and self.scope.objective.objective.tree
        if (
            posed
            and leaf.name in posed.names
            and not is_derived(leaf.name)
            and any(residuals(posed))
        ):
            return None  # and a weight beside the residuals r
        supposed = any(leaf.name in premise.relation.names for premise in self.scope.suppositions)
        rows, _ = self.scope.declared.get(leaf.name, (None, None))
        observed = (self.scope.declared.get(y, (rows,))[0] for y in self.scope.responses)
        other = supposed or any(size not in (rows, None) for size in observed if rows)
        if other and not is_derived(leaf.name) and self.kinds.of(leaf) != "scalar":
            return None  # the r of `R β = r`
        self._uses.append(_Use(len(forms)))
        chosen = min(self.variant, len(forms) - 1)
        target, body = forms[chosen]
        text = f"{unicode(target)} = {unicode(body)}"
        return Binding(
            target,
            body,
            Warrant(
                text,
                "guess" if chosen or leaf.name in self.described else "custom",
                section=self.scope.section,
            ),
        )

    def _respelled(self, leaf: Named) -> Binding | None:
        """Capitals for random variables and small letters for their values are freely mixed."""
        plain, model = base(leaf.name), self.scope.model()
        known = self.scope.understood
        if not (
            isinstance(leaf, Entry)
            and len(leaf.indexes) == len(plain) == 1
            and model
            and isinstance(model.response, Entry)
        ):
            return None
        if (
            plain in known
            or plain.swapcase() not in model.names - model.unknowns
            or self.kinds.of(leaf) != "scalar"
        ):
            return None
        name = hatted(plain.swapcase()) if plain != leaf.name else plain.swapcase()
        own, other = (Entry(x, (Symbol("i"),)) for x in (leaf.name, name))
        return Binding(
            own,
            other,
            Warrant(f"{unicode(own)} = {unicode(other)}", "custom", section=self.scope.section),
        )

    def _instance(self, binding: Binding, leaf: Expr) -> Expr | None:
        target, body = (
            unsquared(binding.target) if isinstance(leaf, Leaf) else binding.target,
            binding.body,
        )
        match target, leaf:
            case _, Apply(_, arguments):
                return self._applied(target, body, arguments)
            case Entry(_, own), Entry(_, theirs) if len(own) == len(theirs):
                places = {
                    i.name: j for i, j in zip(own, theirs, strict=True) if isinstance(i, Symbol)
                }
                same = tuple(substitute(i, places) for i in own) == theirs
                return self(substitute(body, places)) if same else None
            case Entry(_, (Symbol(index),)), Symbol() if self.kinds.of(leaf) == "column":
                return Vector(self(body), index, self.size)
            case Symbol(), Entry(_, places):
                if self.kinds.of(body) != "scalar":
                    return (
                        Component(self(body), places)
                        if self.kinds.of(leaf) == "scalar" and not self._lists(binding)
                        else None
                    )
                general = lifted(body, self.scope.sequences, places[0])
                return (
                    self(general)
                    if len(places) == 1
                    and general is not body
                    and not any(map(is_running, leaves(body)))
                    else None
                )
            case Entry() | Apply(), Entry() | Symbol() if not (
                isinstance(target, Apply) and isinstance(leaf, Symbol)
            ):
                return None
        return self(body)

    @staticmethod
    def _lists(binding: Binding) -> bool:
        return not binding.target.names.isdisjoint(binding.body.names)

    def _applied(self, target: Expr, body: Expr, arguments: tuple[Expr, ...]) -> Expr | None:
        if isinstance(target, Apply) and len(target.arguments) == len(arguments):
            variables = target.arguments
        elif isinstance(target, Symbol) and all(isinstance(x, Symbol) for x in arguments):
            present = {base(name): Symbol(name) for name in self(body).names}
            if not all(base(min(x.names)) in present for x in arguments):
                return None
            variables = tuple(present[base(min(x.names))] for x in arguments)
        else:
            return None
        inner = replace(self, frozen=self.frozen | names_in(*variables), _inner={})
        body = inner(body)
        pairs = {v: x for v, x in zip(variables, map(self, arguments), strict=True) if v is not x}
        if derivatives(body) or any(isinstance(v, Pow) for v in pairs):
            return At(body, tuple(pairs), tuple(pairs.values())) if pairs else body
        return _with_values(body, pairs)


def _with_values(body: Expr, pairs: dict[Expr, Expr]) -> Expr | None:
    """An entry of a variable becomes that entry of its value."""
    values = {v.name: x for v, x in pairs.items() if isinstance(v, Symbol)}
    taken = frozenset().union(*map(free_indexes, pairs.values()))
    if any(getattr(node, "index", None) in taken for node in body.walk()):
        return None

    def change(node: Expr) -> Expr | None:
        if node in pairs or not isinstance(node, Entry) or node.name not in values:
            return pairs.get(node)
        value = values[node.name]
        if isinstance(value, Named):
            return Entry(value.name, (*value.children, *node.indexes))
        return Component(value, node.indexes)

    return rewritten(body, change)
