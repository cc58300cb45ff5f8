"""From the model to the closed forms: objective, derivatives, normal equations, solution."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, count

from lsqproof.derivation.document import Chain, Display, chain
from lsqproof.derivation.models.equations import MOST_EXPANDED, Calculus, System, plus_penalty
from lsqproof.derivation.models.problem import affine
from lsqproof.derivation.models.setting import Setting
from lsqproof.derivation.trees import (
    accented,
    column,
    combination,
    dot,
    less,
    matrix,
    monomial,
    negative,
    numbered,
    product,
    rational,
    replaced,
    total,
)
from lsqproof.derivation.writer import Writer, listed, prose
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Apply,
    Derivative,
    Div,
    Entry,
    Expr,
    Mean,
    Relation,
    Sum,
    Symbol,
    call,
)

MOST_SUBSTITUTED = 4  # up to this many unknowns the core multiplies Cramer's determinants out
MOST_DISPLAYED = 6  # beyond this many, only the first and the last determinant are written out


class Solving:
    """Writes the first half of a derivation, and remembers its letters for the second.

    With `compact`, each sum in the normal equations gets a short name.
    """

    def __init__(self, setting: Setting, compact: bool) -> None:
        self.setting, self.compact = setting, compact
        self.m = len(setting.unknowns)
        self.Q, self.d = setting.symbol("Q J L"), setting.sequence("d r")
        self.hats = [accented("hat", unknown) for unknown in setting.unknowns]
        self.writer = Writer(Q=self.Q, n=setting.n, w=setting.weight, ridge=setting.ridge)
        self.calculus = Calculus(setting)
        self.normal = self.calculus.normal  # in short names, once they are defined
        self.stationary = [Relation(Derivative(self.Q, u), "=", ZERO) for u in setting.unknowns]
        self.A: Symbol | None = None
        self.residual = self.d
        self.meanings: dict[Expr, Expr] = {}  # of the names that stand for sums
        self.centres: dict[Expr, Expr] = {}

    def deviation(self, values: Sequence[Expr]) -> Expr:
        return less(self.setting.target, dot(values, self.setting.columns))

    def objective(self, values: Sequence[Expr]) -> Expr:
        """As a function, while its arguments are few."""
        return Apply(self.Q.name, tuple(values)) if self.m <= 2 else self.Q

    def state_model(self) -> None:
        setting, writer, problem = self.setting, self.writer, self.setting.problem
        model = problem.model
        writer.step("The model")
        writer.say(
            "At each of {n} points the model predicts {response} by {right}. The deviation at a "
            "point is what is observed less what is predicted"
            + ("." if problem.constraints or setting.meanings else ":"),
            response=model.response,
            right=model.right,
        )
        values = {p: affine(row, setting.unknowns) for p, row in problem.bound.items()}
        if problem.constraints:
            constraints = [
                Relation(combination(left, problem.parameters), "=", rational(right))
                for left, right in problem.constraints
            ]
            writer.say(
                "The parameters are constrained by {constraints}. We therefore write {values} "
                "throughout, and {free} may then take any value.",
                constraints=listed(constraints),
                values=prose(
                    "{values} for {bound}", values=listed(values.values()), bound=listed(values)
                ),
                free=listed(setting.unknowns),
            )
            writer.check(*(chain(replaced(c.left, values), "=", c.right) for c in constraints))
        written = less(model.response, model.right)
        if values:
            rows = problem.parameters.values()
            each = (affine(row, setting.unknowns) for row in rows)
            written = less(less(model.response, model.offset), dot(each, model.basis))
        if setting.meanings:
            writer.say("To keep the formulas short, write")
            writer.define(*(chain(*pair) for pair in setting.meanings.items()), packed=True)
        if problem.constraints or setting.meanings:
            writer.say("The deviation is then")
        writer.define(chain(self.d, written, self.deviation(setting.unknowns)))
        # What follows holds for any values of our letters, and is proved for any.
        writer.givens = [Relation(self.d, "=", self.deviation(setting.unknowns))]

    def state_objective(self) -> None:
        setting, writer = self.setting, self.writer
        writer.step("The objective")
        template = "We choose the parameters to minimise the sum of the squared deviations"
        if setting.problem.weight:
            positive = Relation(setting.weight, ">", ZERO)
            writer.suppose(positive)
            writer.say("Each point has a weight {positive}.", positive=positive)
            template += ", each times its weight"
        if setting.problem.ridge:
            positive = Relation(setting.ridge, ">", ZERO)
            writer.suppose(positive)
            spared = any(not f.names for f in setting.problem.model.basis)
            writer.say(
                "Ridge regression adds a penalty of strength {positive} on the square of each "
                "parameter" + (" but the intercept." if spared else "."),
                positive=positive,
            )
            template += ", plus the penalty"
        writer.say(template + ":")
        penalty = setting.penalty(setting.unknowns)
        short = total([setting.sum(self.d**2), penalty])
        spelled = total([setting.sum(self.deviation(setting.unknowns) ** 2), penalty])
        sides = [spelled, short] if self.m <= 2 else [short]
        writer.define(chain(self.objective(setting.unknowns), *sides))
        writer.keep("objective")

    def differentiate(self) -> None:
        setting, writer = self.setting, self.writer
        writer.step("The partial derivatives")
        writer.say(
            "By the chain rule, each square contributes twice its deviation times the derivative "
            "of that deviation:"
        )
        deviation = self.deviation(setting.unknowns) if self.m <= 2 else self.d
        parts = zip(setting.unknowns, self.calculus.factors, self.calculus.pulls, strict=True)
        derivatives = []
        for unknown, factor, pull in parts:
            fit = negative(product(TWO, setting.sum(factor, deviation)))
            slope = total([fit, product(TWO, setting.ridge, pull)])
            derivatives.append(chain(Derivative(self.Q, unknown), slope))
        writer.show(*derivatives, packed=self.m > 2)
        writer.keep("gradient")

        writer.step("The first-order conditions")
        writer.say("{Q} is differentiable everywhere, so at a minimum its derivatives vanish:")
        writer.impose(*(chain(zero.left, ZERO) for zero in self.stationary))

    def collect(self) -> None:
        writer = self.writer
        writer.step("The normal equations")
        opening = "Divide each condition by 2, split its sum and take the parameters outside."
        if not self.compact:
            writer.say(opening + " What remains is linear in the parameters:")
            writer.show(*self.normal.equations, given=self.stationary)
        else:
            writer.say(opening + " The data enter only through")
            self.normal = self._abbreviated(self.normal, "s a", "t c")
            self.A = self.setting.symbol("A G M")
            writer.say("Arrange the coefficients of the parameters in the symmetric matrix")
            writer.define(chain(self.A, matrix(self.normal.matrix)))
            writer.say("The conditions are then a system of linear equations:")
            left = product(self.A, column(self.setting.unknowns))
            writer.show(chain(left, column(self.normal.right)), given=self.stationary)
        writer.keep("normal-equations")

    def _abbreviated(self, system: System, inside: str, outside: str) -> System:
        """Define a numbered letter for each entry of the matrix, and another for the right side."""
        s, t = map(self.setting.alphabet.fresh, (inside, outside))
        first = 0 if self.setting.columns[0] is ONE else 1
        entries = dict.fromkeys(entry for row in system.matrix for entry in row if entry is not ONE)
        names: dict[Expr, Expr] = {e: numbered(s, j) for j, e in enumerate(entries, first)}
        for j, entry in enumerate(system.right, first):
            names.setdefault(entry, numbered(t, j))
        self.writer.define(*(chain(name, entry) for entry, name in names.items()), packed=True)
        self.meanings |= {name: entry for entry, name in names.items()}
        return system.map(lambda entry: names.get(entry, entry))

    def in_means(self) -> System:
        setting, writer, n = self.setting, self.writer, self.setting.n
        sums = [entry for entry in self.calculus.sums.entries if isinstance(entry, Sum)]
        means = {n: ONE} | {entry: setting.mean(entry.body) for entry in sums}
        scaled = self.calculus.penalties.map(lambda entry: entry if entry is ZERO else entry / n)
        pairs = zip(self.calculus.sums.map(means.__getitem__).rows, scaled.rows, strict=True)
        system = System(setting.unknowns, [list(map(plus_penalty, *pair)) for pair in pairs])

        writer.step("The normal equations in means")
        if self.compact:
            writer.say("A bar denotes the mean over the points. Write")
            system = self._abbreviated(system, "m a", r"\mu c")
        else:
            writer.say("A bar denotes the mean over the points:")
            sums.sort(key=lambda entry: not isinstance(entry.body, Entry))
            writer.show(*(chain(means[entry], ONE / n * entry) for entry in sums), packed=True)
        writer.say("Divided by {n}, the normal equations read")
        writer.show(*system.equations, given=self.stationary)
        writer.keep("normal-equations")
        return system

    def centred(self, bars_known: bool) -> System:
        """Eliminate the intercept, which leaves the same equations in deviations from the means."""
        setting, writer, intercept = self.setting, self.writer, self.setting.problem.intercept
        places = [j for j in range(self.m) if j != intercept]
        variables = [*(setting.columns[j] for j in places), setting.target]
        if intercept is None:
            writer.step("The sums of squares and products")
            writer.say("The model has no free intercept, so these sums are not centred:")
        else:
            writer.step("Eliminating the intercept")
            self._define_centres(variables, bars_known)
            writer.say("Measure each variable from its mean, and form the centred sums")

        definitions, names = [], {}
        for (a, b), name in self._names_of_products(variables).items():
            pair = variables[a], variables[b]
            names[a, b] = names[b, a] = name
            deviations = (less(v, self.centres.get(v, ZERO)) for v in pair)
            sides = [setting.sum(monomial(deviations))]
            self.meanings[name] = sides[0]
            if intercept is not None and self.m <= 3:
                raw = self.calculus.sums.rows[places[a]][[*places, self.m][b]]
                squared, mass = monomial(self.centres[v] for v in pair), setting.sum()
                both = product(mass, squared) if mass is setting.n else product(squared, mass)
                sides.append(raw - both)
            definitions.append(chain(name, *sides))
        writer.define(*definitions, packed=True)

        penalties = self.calculus.penalties.rows
        rows = [
            [total([names[a, b], penalties[j][k]]) for b, k in enumerate([*places, self.m])]
            for a, j in enumerate(places)
        ]
        system = System([setting.unknowns[j] for j in places], rows)
        if intercept is None:
            writer.say("The normal equations then read")
        else:
            writer.say(
                "The equation of {b} says that the deviations have mean zero. Use it to remove {b} "
                + ("from the other equation:" if self.m == 2 else "from the other equations:"),
                b=setting.unknowns[intercept],
            )
        writer.show(*system.equations, given=self.stationary)
        return system

    def _define_centres(self, variables: Sequence[Expr], bars_known: bool) -> None:
        setting, writer = self.setting, self.writer
        if not setting.problem.weight:
            self.centres = {v: setting.mean(v) for v in variables}
            if not bars_known:
                writer.say("A bar denotes the mean over the points:")
                means = (
                    chain(c, ONE / setting.n * setting.sum(v)) for v, c in self.centres.items()
                )
                writer.show(*means, packed=True)
            return
        assert isinstance(setting.weight, Entry)
        if (letters := _letters(variables)) and len(setting.weight.name) == 1:
            names: list[Expr] = [Symbol(rf"\bar{{{v}}}_{{{setting.weight.name}}}") for v in letters]
        else:
            mu = setting.alphabet.fresh(r"\mu \nu")
            names = [numbered(mu, j) for j in (*range(1, len(variables)), 0)]
        self.centres = dict(zip(variables, names, strict=True))
        means = {name: setting.sum(v) / setting.sum() for v, name in self.centres.items()}
        self.meanings |= means
        writer.say("With weights, the means that matter are the weighted ones:")
        writer.define(*(chain(*pair) for pair in means.items()), packed=True)

    def _names_of_products(self, variables: Sequence[Expr]) -> dict[tuple[int, int], Expr]:
        S, last = self.setting.alphabet.fresh("S C"), len(variables) - 1
        pairs = list(combinations_with_replacement(range(last), 2))
        pairs += [(a, last) for a in range(last)]
        if last > 9:  # two labels would run together
            return {pair: numbered(S, j) for pair, j in zip(pairs, count(1))}
        labels = _letters(variables)
        if not labels:
            labels = [*map(str, range(1, last + 1)), *(_letters(variables[-1:]) or "y")]
        return {(a, b): Symbol(f"{S}_{{{labels[a]}{labels[b]}}}") for a, b in pairs}

    def closed_forms(self, system: System) -> list[Expr]:
        """Of every unknown. An eliminated intercept comes from its own equation."""
        numerators, denominator = system.solve()
        ratios = (top if denominator is ONE else top / denominator for top in numerators)
        forms = dict(zip(system.unknowns, ratios, strict=True))
        setting, intercept = self.setting, self.setting.problem.intercept
        in_means = any(isinstance(entry, Mean) for entry in system.entries)
        if intercept is not None and (len(forms) < self.m or (in_means and self.m == 2)):
            centres = [self.centres.get(v) or setting.mean(v) for v in setting.columns]
            centres[intercept] = ZERO
            level = self.centres.get(setting.target) or setting.mean(setting.target)
            if self.centres or not setting.problem.weight:
                forms[setting.unknowns[intercept]] = less(level, dot(self.hats, centres))
        return [forms[unknown] for unknown in setting.unknowns]

    def solve(self, system: System) -> None:
        setting, writer, order = self.setting, self.writer, len(system.rows)
        writer.step("The solution")
        forms = self.closed_forms(system)
        _, denominator = system.solve()
        if order > 1:
            writer.cite("Cramer's rule")
        if order <= MOST_EXPANDED:
            how = "Cramer's rule gives" if order > 1 else "division gives"
            if setting.problem.ridge or denominator in (ONE, setting.sum()):
                writer.say(f"A hat marks the solution, and {how}")
            else:
                writer.say(
                    f"Where the denominator is not zero, {how} the solution, marked by a hat:"
                )
        else:
            D = setting.symbol("D")
            writer.say("The determinant of this system is")
            known = self.A and system is self.normal
            writer.define(chain(D, call("det", self.A) if self.A and known else denominator))
            writer.say(
                "Where it is not zero, Cramer's rule gives each parameter as a ratio: the "
                "numerator is the same determinant with that parameter's column replaced by the "
                "right-hand sides. A hat marks the solution:"
            )
            forms = [ONE / D * f.numerator if isinstance(f, Div) else f for f in forms]

        # An intercept that is found from the slopes comes after them.
        solved = sorted(
            zip(self.hats, forms, strict=True), key=lambda pair: self._uses_hats(pair[1])
        )
        if order <= MOST_DISPLAYED:
            writer.define(*(chain(*pair) for pair in solved), packed=order <= MOST_EXPANDED)
        else:
            writer.define(chain(*solved[0]))
            writer.say("and so on, column by column, to")
            writer.define(*(chain(*pair) for pair in solved[order - 1 :]))
            writer.suppose(*(Relation(hat, "=", form) for hat, form in solved[1 : order - 1]))
        if bound := setting.problem.bound:
            writer.say("The constraints give the rest:")
            rest = (chain(accented("hat", p), affine(row, self.hats)) for p, row in bound.items())
            writer.define(*rest, packed=True)
        if self.m <= MOST_SUBSTITUTED:
            at_hats = dict(zip(setting.unknowns, self.hats, strict=True))
            writer.check(*(_substituted(equation, at_hats) for equation in self.normal.equations))

    def _uses_hats(self, form: Expr) -> bool:
        return not set(self.hats).isdisjoint(form.walk())

    def spelled_out(self, forms: Sequence[Expr]) -> list[Expr]:
        """Closed forms that lean on no definition."""
        forms = [replaced(form, dict(zip(self.hats, forms, strict=True))) for form in forms]
        return [replaced(replaced(form, self.meanings), self.meanings) for form in forms]

    def compare_forms(self, systems: Sequence[System]) -> None:
        """The line's slope and intercept in each notation."""
        setting, writer = self.setting, self.writer
        assert setting.problem.intercept is not None
        b, k = setting.problem.intercept, 1 - setting.problem.intercept
        writer.step("Other forms of the solution")
        forms = [self.closed_forms(system) for system in reversed(systems)]
        centred = replaced(forms[0][k], self.meanings)
        names = "centred, in means and in raw sums" if len(forms) > 2 else "centred and in raw sums"
        writer.say(f"The slope takes these equal forms, {names}:")
        writer.show(chain(self.hats[k], centred, *(form[k] for form in forms[1:])))
        writer.say("In raw sums alone, the intercept is")
        writer.show(chain(self.hats[b], forms[-1][b]))

    def describe_fit(self) -> None:
        setting, writer, problem = self.setting, self.writer, self.setting.problem
        writer.step("The residuals" if problem.intercept is None else "Residuals and centroid")
        values: Sequence[Expr] = setting.unknowns
        residual, given = self.d, self.stationary
        if self.m <= MOST_SUBSTITUTED:
            values, residual, given = self.hats, setting.sequence("e r"), []
            self.residual = residual
            writer.say("The residuals are the deviations that remain at the solution:")
            writer.define(chain(residual, self.deviation(values)))
        else:
            writer.say(
                "From here on let the parameters solve the normal equations, so that the "
                "deviations are the residuals."
            )
        if problem.ridge:
            writer.say(
                "Without a penalty they would be orthogonal to each column of the model. Here "
                "their pull on each parameter balances that of the penalty:"
            )
        else:
            sense = ", in the weighted sense," if problem.weight else ""
            writer.say(
                f"The normal equations say that they are orthogonal{sense} to {{columns}}:",
                columns=listed(setting.columns) if self.m <= 3 else "each column of the model",
            )
        at = dict(zip(setting.unknowns, values, strict=True))
        pulls = (product(setting.ridge, replaced(pull, at)) for pull in self.calculus.pulls)
        sums = (setting.sum(factor, residual) for factor in self.calculus.factors)
        balances = tuple(map(chain, sums, pulls))
        writer.add(Display(balances, packed=True))
        for j, balance in enumerate(balances):
            writer.check(balance, given=given[j : j + 1])
        if problem.intercept is not None and self.m > 1 and (self.centres or not problem.weight):
            shape = "line" if setting.is_line else "model"
            writer.say(
                "As the residuals have mean zero, the fitted {shape} passes through the centroid, "
                "the point whose coordinates are the means:",
                shape=shape,
            )
            *centres, level = (
                self.centres.get(v) or setting.mean(v) for v in (*setting.columns, setting.target)
            )
            own = given[problem.intercept : problem.intercept + 1]
            writer.show(chain(dot(values, centres), level), given=own)


def _letters(variables: Sequence[Expr]) -> list[str]:
    """Their names, if each is one plain letter that can serve as a label."""
    names = [
        v.name for v in variables if isinstance(v, Entry) and len(v.indexes) == len(v.name) == 1
    ]
    return names if len(names) == len(variables) else []


def _substituted(equation: Chain, values: dict[Expr, Expr]) -> Chain:
    return Chain(tuple(replaced(side, values) for side in equation.sides), equation.signs)
