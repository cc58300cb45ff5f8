"""From the stationary point to the minimum: Hessian, minors, uniqueness."""

from collections.abc import Sequence
from fractions import Fraction
from math import factorial

from lsqproof.derivation.document import Display, chain
from lsqproof.derivation.models.draft import MOST_DISPLAYED, MOST_SUBSTITUTED, Draft
from lsqproof.derivation.models.equations import MOST_EXPANDED, System
from lsqproof.derivation.models.wording import uniqueness_in_words
from lsqproof.derivation.trees import (
    Rows,
    accented,
    corner,
    determinant,
    dot,
    less,
    matrix,
    numbered,
    product,
    rational,
    total,
)
from lsqproof.notation.editing import replaced
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Declaration,
    Derivative,
    Expr,
    Relation,
    Sum,
    Symbol,
    call,
    number,
)


def leading_minors(system: System) -> list[Expr]:
    """Of the Hessian, which is twice the matrix of the normal equations."""
    orders = range(1, len(system.rows) + 1)
    blocks = (System((), [[*row, ONE] for row in corner(system.matrix, j)]) for j in orders)
    return [product(number(2**j), block.solve()[1]) for j, block in enumerate(blocks, 1)]


class Minimum:
    """Writes the second half of a derivation."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.setting, self.writer = draft, draft.setting, draft.writer
        self.m, self.problem = draft.m, draft.setting.problem
        self.H, self.g = self.setting.symbol("H"), self.setting.sequence("g")
        self.A = draft.A = draft.A or self.setting.symbol("A G M")
        delta = self.setting.alphabet.fresh(r"\Delta M")
        self.minors = [numbered(delta, j) for j in range(1, self.m + 1)]
        h = self.setting.alphabet.fresh(r"h \delta")
        first = 0 if self.setting.columns[0] is ONE else 1
        self.steps = [numbered(h, first + j) for j in range(self.m)]
        self.indexes = ["i", *(self.setting.alphabet.fresh("j l r p") for _ in range(2))]
        self.writer.vocabulary |= {"H": self.H, "A": self.A, "g": self.g, "last": self.minors[-1]}

    def hessian(self) -> None:
        draft, writer, unknowns = self.draft, self.writer, self.setting.unknowns
        writer.step("The Hessian")
        second = matrix([Derivative(Derivative(draft.Q, a), b) for a in unknowns] for b in unknowns)
        opening = "A stationary point need not be a minimum, so differentiate once more. "
        if self.m == 1:
            writer.say(opening + "With one parameter the Hessian is a number, its own only minor:")
            twice = product(TWO, draft.normal.matrix[0][0])
            writer.define(chain(self.minors[0], second.rows[0][0], twice))
            writer.keep("minors")
        elif draft.compact:
            writer.say(
                opening + "The matrix of second derivatives does not depend on the parameters: "
                "it is twice the matrix of the normal equations,"
            )
            writer.define(chain(self.H, 2 * self.A))
            writer.check(chain(second, self.H))
        else:
            writer.say(opening + "The second derivatives do not depend on the parameters:")
            writer.define(chain(self.H, second, matrix(_doubled(draft.normal.matrix))))
        writer.keep("hessian")
        if self.m > 1 and not draft.compact:
            writer.say("This is twice the matrix of the normal equations:")
            writer.define(chain(self.A, matrix(draft.normal.matrix), ONE / TWO * self.H))

    def leading_minors(self) -> None:
        writer, m, rows = self.writer, self.m, self.draft.normal.matrix
        writer.step("The leading minors")
        writer.say(
            "A factor common to a whole matrix comes out of its determinant once for each row"
            + (":" if m <= MOST_SUBSTITUTED else ". For any {square},"),
            square=(square := Declaration(self.setting.alphabet.fresh("M B"), *[number(m)] * 2)),
        )
        M = self.A if m <= MOST_SUBSTITUTED else Symbol(square.name)
        writer.show(chain(call("det", 2 * M), TWO**m * call("det", M)), given=[square])
        writer.say(
            "So each leading minor of {H}, the determinant of a block in its top left corner, is "
            "that of {A} times a power of 2, and has the same sign:"
        )
        chains = []
        for j, value in enumerate(leading_minors(self.draft.normal), 1):
            block = call("det", self.A) if j == m else determinant(corner(rows, j))
            sides = [product(number(2**j), block), *([value] if j <= MOST_EXPANDED else [])]
            chains.append(chain(self.minors[j - 1], *sides))
        if m <= MOST_DISPLAYED:
            writer.define(*chains)
        else:
            writer.define(*chains[:3])
            writer.say("and so on, up to")
            writer.define(chains[-1])
        writer.formulas["minors"] = Display(tuple(chains))
        for j, minor in enumerate(self.minors[: MOST_SUBSTITUTED if m <= MOST_DISPLAYED else 3], 1):
            writer.check(chain(minor, determinant(corner(_doubled(rows), j))))

    def signs(self) -> None:
        setting, writer = self.setting, self.writer
        writer.step("The signs of the minors")
        if self.problem.ridge and self.m <= 2:
            writer.say(
                "Without the penalty the minors could be zero, though never negative. "
                "The penalty lifts them clear:"
            )
            sides = zip(self.minors, self._lifted(), strict=True)
            writer.show(*(chain(minor, value, ">", ZERO) for minor, value in sides), packed=True)
        elif not self.problem.ridge:
            first = chain(self.minors[0], ">" if setting.columns[0] is ONE else ">=", ZERO)
            if setting.columns[0] is ONE:
                writer.say("The first minor is positive, {first}.", first=first)
            else:
                writer.say(
                    "The first minor is a sum of squares, so {first}, with equality only if every "
                    "{x} is zero.",
                    first=first,
                    x=setting.columns[0],
                )
            writer.check(first)
            if self.m > 1:
                writer.say("Lagrange's identity writes the second as a sum of squares, over pairs:")
                writer.show_squares(self.minors[1], self._sum_of_squares(2))
            if setting.is_line and not self.problem.weight:
                self._inequality_of_means()
            if self.m == 3:
                writer.say("The third is such a sum over triples of points:")
                writer.show_squares(self.minors[2], self._sum_of_squares(3))
        if self.m > 2:
            self._quadratic_form()

    def _lifted(self) -> list[Expr]:
        """One or two minors, each as the plain one plus what the penalty adds, if that is plain."""
        sums, penalties = self.draft.calculus.sums.matrix, self.draft.calculus.penalties.matrix
        first = total([product(TWO, penalties[0][0]), product(TWO, sums[0][0])])
        if self.m == 1 or penalties[0][1] is not ZERO:
            return [first, *self.minors[1:]]
        (p, _), (_, q) = penalties
        lifts = (product(number(4), *pair) for pair in ((p, q), (p, sums[1][1]), (q, sums[0][0])))
        return [first, total([*lifts, self._sum_of_squares(2)])]

    def _inequality_of_means(self) -> None:
        setting, writer = self.setting, self.writer
        x = next(column for column in setting.columns if column is not ONE)
        mean, mean_square = setting.mean(x), setting.mean(x**2)
        writer.say(
            "In means, this says that the root mean square is at least the absolute value of the "
            "mean:"
        )
        writer.show(
            chain(self.minors[1], 4 * setting.n**2 * (mean_square - mean**2)),
            chain(call("sqrt", mean_square), ">=", call("abs", mean)),
            packed=True,
        )

    def _sum_of_squares(self, order: int) -> Expr:
        """The Cauchy-Binet formula for a leading minor."""
        setting, indexes = self.setting, self.indexes[:order]
        at: list[dict[Expr, Expr]] = [{Symbol("i"): Symbol(index)} for index in indexes]
        rows = [[replaced(f, point) for f in setting.columns[:order]] for point in at]
        body = determinant(rows)
        if order == 2:
            first, second = (rows[0], rows[1]) if rows[0][0] is not ONE else (rows[1], rows[0])
            body = product(first[0], second[1]) - product(second[0], first[1])
        body = product(*(replaced(setting.weight, point) for point in at), body**2)
        for index in reversed(indexes):
            body = Sum(body, index, ONE, setting.n)
        return product(rational(Fraction(2**order, factorial(order))), body)

    def _quadratic_form(self) -> None:
        setting, writer = self.setting, self.writer
        v = setting.symbol("v z u")
        writer.say(
            "To see the sign of {H} as a whole, take any change of the parameters, and the change "
            "that it makes to each prediction:"
        )
        writer.define(
            chain(v, matrix([self.steps]).T), chain(self.g, dot(self.steps, setting.columns))
        )
        writer.say("The quadratic form of the Hessian is a sum of squares:")
        writer.show_squares(ONE / TWO * v.T * self.H * v, self._rise(self.steps))

    def _rise(self, steps: Sequence[Expr]) -> Expr:
        return total([self.setting.sum(self.g**2), self.setting.penalty(steps, constant=False)])

    def uniqueness(self) -> None:
        setting, writer, m = self.setting, self.writer, self.m
        writer.step("When the solution is unique")
        if m > 1:
            writer.cite("Sylvester's criterion")
            writer.say(
                "By Sylvester's criterion, {H} is positive definite exactly when all its leading "
                "minors are positive. The stationary point is then unique, and a strict minimum."
            )
        if self.problem.ridge:
            why = (
                "The quadratic form vanishes only if no penalised parameter changes and no "
                "prediction changes, and then nothing changes at all. "
            )
            writer.say(
                (why if m > 2 else "The minors are positive whatever the data. ")
                + "So with the penalty the solution is unique for all data, even where plain "
                "least squares has many."
            )
            self._check_definite()
            return
        if m > 2:
            writer.cite("the Gram determinant theorem")
            why = (
                "The quadratic form vanishes only if every {g} does, that is, if a change of the "
                "parameters moves no prediction. By the Gram determinant theorem the minors are "
                "all positive exactly when no such change exists."
            )
            self._check_definite()
        else:
            why = "A sum of squares is zero only if each of its terms is."
            self._check_vanishing_minor()
        writer.say(
            (why + " Hence the" if setting.columns != [ONE] else "The")
            + " solution is unique {condition}.",
            condition=uniqueness_in_words(self.problem),
        )

    def _check_definite(self) -> None:
        if self.m > 2:
            flat = Relation(self.setting.sum(self.g**2), "=", ZERO)
            self.writer.check_for_any(chain(self.g, ZERO), flat)
        else:
            self.writer.check(chain(self.minors[-1], ">", ZERO))

    def _check_vanishing_minor(self) -> None:
        """The last minor is zero only if each of its squares is."""
        if self.setting.columns == [ONE]:
            self.writer.check(chain(self.minors[0], ">", ZERO))
            return
        term = self.setting.columns[0] if self.m == 1 else self.g
        squares = self.setting.sum(term**2)
        if self.m == 2 and not self.problem.weight:
            other: dict[Expr, Expr] = {Symbol("i"): Symbol(self.indexes[1])}
            f, g = self.setting.columns
            term = product(f, replaced(g, other)) - product(replaced(f, other), g)
            squares = self._sum_of_squares(2)
        self.writer.check_for_any(chain(term, ZERO), Relation(squares, "=", ZERO))

    def global_minimum(self) -> None:
        setting, writer, draft = self.setting, self.writer, self.draft
        writer.step("The minimum is global")
        opening = "Second derivatives speak only of points nearby. To compare the solution with "
        given: Sequence[Relation] = ()
        if self.m <= 2:
            best, residual, rival = draft.hats, draft.residual, list(setting.unknowns)
            steps = [unknown - hat for unknown, hat in zip(rival, best, strict=True)]
            writer.say(opening + "any other parameters, take the difference of their predictions:")
            writer.define(chain(self.g, dot(steps, setting.columns)))
            gap = draft.objective(rival) - draft.objective(best)
        else:
            best, residual, steps = list(setting.unknowns), draft.d, list(self.steps)
            given = draft.stationary
            rival = [unknown + step for unknown, step in zip(best, steps, strict=True)]
            writer.say(
                opening + "all others, let the parameters solve the normal equations, and change "
                "them as above. The objective becomes"
            )
            changed = accented("tilde", draft.Q)
            squares = setting.sum((residual - self.g) ** 2)
            writer.define(chain(changed, total([squares, setting.penalty(rival)])))
            gap = changed - draft.Q
        cross = product(TWO, setting.sum(self.g, residual))
        expanded = setting.sum(self.g**2) - cross
        expanded = less(total([expanded, setting.penalty(rival)]), setting.penalty(best))
        writer.say(
            "Each deviation is the residual less {g}. Expand its square; by the normal equations "
            + (
                "the terms of first order cancel:"
                if self.problem.ridge
                else "the cross term is zero:"
            )
        )
        writer.show_squares(gap, expanded, self._rise(steps), given=given)
        closing = "So no choice of the parameters does better."
        if self.m > 1 and not self.problem.ridge and not setting.is_line:
            closing += (
                " A change that moves no prediction leaves {Q} as it is: where the solution is "
                "not unique, the minimisers are any one of them plus all such changes."
            )
        writer.say(closing)


def _doubled(rows: Rows) -> Rows:
    return [[product(TWO, entry) for entry in row] for row in rows]
