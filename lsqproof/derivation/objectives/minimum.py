"""From the stationary point to the minimum: the Hessian, the exact rise, uniqueness."""

from collections.abc import Sequence

from lsqproof.derivation.document import Display, chain
from lsqproof.derivation.objectives.draft import Draft
from lsqproof.derivation.objectives.quadratic import Bilinear
from lsqproof.derivation.objectives.wording import uniqueness_in_words
from lsqproof.derivation.trees import (
    accented,
    corner,
    factorised,
    is_running,
    less,
    matrix,
    numbered,
    product,
    rational,
    terms,
    total,
    transposed,
)
from lsqproof.proof.evaluation import evaluate
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Declaration,
    Derivative,
    Expr,
    Identity,
    Neg,
    Pow,
    Relation,
    call,
)
from lsqproof.solvers.exact import reference


def hessian(draft: Draft) -> None:
    """Of the objective by its parameters. That by a matrix would need a Kronecker product."""
    writer, algebra, parameters = draft.writer, draft.algebra, draft.parameters
    if any(algebra.shapes.get(min(u.names), (ONE, ONE))[1] is not ONE for u in parameters):
        return
    writer.step("hessian")
    H = writer.vocabulary["H"] = draft.alphabet.symbol(r"H \mathcal{H}")
    unit, rows = draft.quadratic.unit, corner(draft.normal.matrix, len(parameters))
    second = [
        [Derivative(Derivative(draft.Q, a), transposed(b, algebra.shapes)) for b in parameters]
        for a in parameters
    ]
    values = [[product(unit, entry) for entry in row] for row in rows]
    opening = "" if writer.brief else "why"
    if len(parameters) == 1:
        writer.say(opening, "number" if draft.quadratic.in_scalars else "constant")
        writer.define(chain(H, second[0][0], values[0][0]))
    elif draft.A and not draft.quadratic.ties:
        writer.say(opening, "multiple", A=draft.A)
        writer.define(chain(H, product(unit, draft.A)))
        writer.check(chain(matrix(second), H))
    elif draft.quadratic.in_scalars and not (writer.brief or draft.abridged):
        writer.say(opening, "constant")
        writer.define(chain(H, matrix(second), product(unit, matrix(rows))))
    else:
        writer.say(opening, "constant")
        writer.define(chain(H, product(unit, matrix(rows))))
        for pairs in map(zip, second, values):
            writer.check(*(chain(*pair) for pair in pairs))
    writer.keep("hessian")


class Minimum:
    """Compares the solution with every other point, and says when it is the only one."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.writer, self.quadratic = draft, draft.writer, draft.quadratic
        self.steps = dict(zip(draft.parameters, self._steps(), strict=True))
        self.changes = {
            side: self.quadratic.change(side, self.steps)
            for part in (*self.quadratic.parts, *self.quadratic.ties)
            for side in (part.left, part.right)
        }
        self.rise = ZERO  # the part of second order
        self.convex = False

    def _steps(self) -> list[Expr]:
        draft, parameters = self.draft, self.draft.parameters
        if len(parameters) > 1 and all(map(draft.algebra.is_scalar, parameters)):
            h = draft.alphabet.fresh(r"h \delta")
            first = 0 if any(u is numbered(min(u.names), 0) for u in parameters) else 1
            return [numbered(h, first + j) for j in range(len(parameters))]
        steps = [draft.alphabet.symbol("h v g z u") for _ in parameters]
        for step, unknown in zip(steps, parameters, strict=True):
            if not draft.algebra.is_scalar(unknown):
                draft.algebra.shapes[step.name] = draft.algebra.shapes[min(unknown.names)]
        return [*steps]

    def _unsigned(self, side: Expr) -> Expr:
        """The change of a side, where its sign does not matter."""
        change = self.changes[side]
        return less(ZERO, change) if isinstance(terms(change)[0], Neg) else change

    def compare(self) -> None:
        draft, writer, quadratic = self.draft, self.writer, self.quadratic
        writer.step("minimum")
        shapes = draft.algebra.shapes
        names = [min(step.names) for step in self.steps.values()]
        declared = {name: Declaration(name, *shapes[name]) for name in names if name in shapes}
        writer.suppose(*declared.values())
        steps = writer.listed(declared.get(min(h.names), h) for h in self.steps.values())
        opening = "why" if "H" in writer.vocabulary and not writer.brief else ""
        if draft.abridged and draft.fit and draft.d:
            writer.say(opening, "predictions", steps=steps)
            g, side = draft.alphabet.sequence("g", draft.fit.index), draft.fit.part.left
            writer.define(chain(g, unsigned := self._unsigned(side)))
            self.changes[side] = g if unsigned is self.changes[side] else -g
            writer.say("expand")
        else:
            writer.say(opening, "shift", "expand", steps=steps)
        self._expand()
        writer.keep("expansion")

        at_least = Relation(self.rise, ">=", ZERO)
        self.convex = writer.can_prove(at_least)
        if not self.convex:
            writer.say("vanish", "if_convex", rise=self.rise)
            return
        writer.check_for_any(chain(self.rise, ">=", ZERO))
        if writer.brief or draft.abridged or quadratic.ties:
            closing = "constrained" if quadratic.ties else "global"
            writer.say("vanish", "never_negative", closing)
            return
        writer.say("vanish", "left")
        moved = {u: draft.hats[u] + step for u, step in self.steps.items()}
        gap = draft.at(draft.Q, moved) - draft.at(draft.Q, draft.hats)
        writer.add(Display((chain(gap, self.rise, ">=", ZERO),)))
        writer.check(chain(gap, self.rise))
        writer.say("global")

    def _expand(self) -> None:
        draft, quadratic, changes = self.draft, self.quadratic, self.changes
        moved, first, second = list[Expr](), list[Expr](), list[Expr]()
        for part in (*quadratic.parts, *quadratic.ties):
            u, v = draft.short(part.left), draft.short(part.right)
            g, h = changes[part.left], changes[part.right]
            moved.append(quadratic.form(part, total([u, g]), total([v, h])))
            if part.is_square and draft.algebra.is_symmetric(part.weight):
                size = self._unsigned(part.left)
                first.append(quadratic.form(part, size, u, TWO if size is g else -TWO))
                second.append(quadratic.form(part, size, size))
            else:
                first += [quadratic.form(part, g, v), quadratic.form(part, u, h)]
                second.append(quadratic.form(part, g, h))
        self.rise, before = total(second), draft.at(draft.L)
        slopes = (self._along(step, Derivative(draft.L, u)) for u, step in self.steps.items())
        moves = [
            ("square", total([before, *first, self.rise])),
            ("derivatives", total([before, *slopes, self.rise])),
        ]
        if draft.abridged:
            self.writer.work(total(moved), *moves, head=accented("tilde", draft.L))
        else:
            after = draft.at(draft.L, {u: u + step for u, step in self.steps.items()})
            self.writer.work(after, ("shift", total(moved)), *moves)

    def _along(self, step: Expr, slope: Expr) -> Expr:
        shapes = self.draft.algebra.shapes
        inner = transposed(step, shapes) * slope
        return inner if shapes.get(min(step.names), (ONE, ONE))[1] is ONE else call("tr", inner)

    def uniqueness(self) -> None:
        writer, fit, curved = self.writer, self.draft.fit, self.quadratic.curved
        writer.step("uniqueness")
        strict = list(filter(self._is_strict, curved)) if self.convex else []
        sides = [*(part.left for part in strict), *(tie.right for tie in self.quadratic.ties)]
        weak = (part for part in curved if part not in strict)
        always = strict and self._only_zero(sides) and all(map(self._is_convex, weak))
        if not always and strict != curved:
            writer.say("constrained_form" if self.quadratic.ties else "form", rise=self.rise)
            return
        if always:
            writer.say("squares", "if_met" if self.quadratic.ties else "always")
        elif fit and fit.plain:
            writer.say("squares", "words", condition=uniqueness_in_words(writer, fit))
        else:
            flat = dict.fromkeys(Relation(self._unsigned(side), "=", ZERO) for side in sides)
            changes = [relation.left for relation in flat]
            kernel = "kernel_points" if any(map(is_running, changes)) else "kernel"
            writer.say("squares", kernel, changes=writer.listed(changes))
            if not self.quadratic.in_scalars and len(sides) == len(self.steps) == 1:
                (share,) = (self.quadratic.linear(sides[0])[u] for u in self.steps)
                if not (self.draft.algebra.is_scalar(sides[0]) or curved[0].over):
                    writer.say("rank", X=share.body if isinstance(share, Neg) else share)
        for part in strict:
            if [whole.low for whole in part.over] == [ONE] and self.draft.algebra.is_scalar(
                part.left
            ):
                term = self.draft.alphabet.sequence("u z", part.over[0].index)
                flat_sum = Relation(part.summed(product(part.weight, term**2)), "=", ZERO)
                writer.check_for_any(chain(term, ZERO), flat_sum)

    def _is_convex(self, part: Bilinear) -> bool:
        rise = self.quadratic.form(part, self.changes[part.left], self.changes[part.right])
        return self.writer.can_prove(Relation(rise, ">=", ZERO))

    def _is_strict(self, part: Bilinear) -> bool:
        """Whether it is zero only where its side is."""
        scale = not part.scale.names or self.writer.can_prove(Relation(part.scale, ">", ZERO))
        positive = scale and not isinstance(part.scale, Neg)
        return part.is_square and positive and self._is_positive(part.weight)

    def _is_positive(self, weight: Expr) -> bool:
        if weight is ONE or self.draft.algebra.is_scalar(weight):
            return weight is ONE or self.writer.can_prove(Relation(weight, ">", ZERO))
        if isinstance(weight, Pow):
            return self._is_positive(weight.base)
        definite = Relation(weight, "succ", ZERO)
        is_name = isinstance(weight, Call) or not weight.children
        return definite in self.writer.givens or (is_name and self.writer.can_prove(definite))

    def _only_zero(self, sides: Sequence[Expr]) -> bool:
        """Whether the zero change alone leaves every side as it was, whatever the data."""
        algebra, unknowns = self.draft.algebra, list(self.steps)
        rows = [[self.quadratic.linear(side).get(u, ZERO) for u in unknowns] for side in sides]
        if not all(map(algebra.is_scalar, unknowns)):
            alone = (row for row in rows if sum(share is not ZERO for share in row) == 1)
            pinned = {
                u for row in alone for u, x in zip(unknowns, row, strict=True) if _is_multiple(x)
            }
            return pinned == set(unknowns)
        known = [[evaluate(x, {}) for x in row] for row in rows if not total(row).names]
        free = reference(known or [[0] * len(unknowns)], [0] * max(len(known), 1)).null_space
        if len(free) != 1:
            return not free
        along = (
            Add(tuple(x * rational(s) for x, s in zip(row, free[0], strict=True))) for row in rows
        )
        return any(
            value is not ZERO and not value.names for value in map(algebra.simplified, along)
        )


def _is_multiple(share: Expr) -> bool:
    """Of the identity, by a number other than zero."""
    atoms = factorised(share)[1]
    return share is not ZERO and all(isinstance(atom, Identity) for atom in atoms)
