"""The normal equations again, in means and in centred sums."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, count

from lsqproof.derivation.document import chain
from lsqproof.derivation.models.draft import Draft
from lsqproof.derivation.models.equations import System, plus_penalty
from lsqproof.derivation.trees import (
    monomial,
    numbered,
    product,
    total,
)
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Derivative,
    Entry,
    Expr,
    Sum,
    Symbol,
)


def in_means(draft: Draft) -> System:
    setting, writer, n = draft.setting, draft.writer, draft.setting.n
    sums = [entry for entry in draft.calculus.sums.entries if isinstance(entry, Sum)]
    means: dict[Expr, Expr] = {n: ONE, **{entry: setting.mean(entry.body) for entry in sums}}
    scaled = draft.calculus.penalties.map(lambda entry: entry if entry is ZERO else entry / n)
    pairs = zip(draft.calculus.sums.map(means.__getitem__).rows, scaled.rows, strict=True)
    system = System(setting.unknowns, [list(map(plus_penalty, *pair)) for pair in pairs])

    writer.step("The normal equations in means")
    if draft.compact:
        writer.say("A bar denotes the mean over the points. Write")
        system = draft.abbreviated(system, "m a", r"\mu c")
    else:
        writer.say("A bar denotes the mean over the points:")
        sums.sort(key=lambda entry: not isinstance(entry.body, Entry))
        writer.show(*(chain(means[entry], ONE / n * entry) for entry in sums), packed=True)
    writer.say("Divided by {n}, the normal equations read")
    draft.deduce(system)
    writer.keep("normal-equations")
    return system


def centred(draft: Draft, bars_known: bool) -> System:
    """Eliminate the intercept, which leaves the same equations in deviations from the means."""
    setting, writer, intercept = draft.setting, draft.writer, draft.setting.problem.intercept
    places = [j for j in range(draft.m) if j != intercept]
    variables = [*(setting.columns[j] for j in places), setting.target]
    if intercept is None:
        writer.step("The sums of squares and products")
        writer.say("The model has no free intercept, so these sums are not centred:")
    else:
        writer.step("Eliminating the intercept")
        _define_centres(draft, variables, bars_known)
        writer.say("Measure each variable from its mean, and form the centred sums")

    definitions, names = [], {}
    for (a, b), name in _names_of_products(draft, variables).items():
        pair = variables[a], variables[b]
        names[a, b] = names[b, a] = name
        deviations = (v if intercept is None else v - draft.centre(v) for v in pair)
        sides = [setting.sum(monomial(deviations))]
        draft.meanings[name] = sides[0]
        if intercept is not None and draft.m <= 3:
            raw = draft.calculus.sums.rows[places[a]][[*places, draft.m][b]]
            squared, mass = monomial(map(draft.centre, pair)), setting.sum()
            both = product(mass, squared) if mass is setting.n else product(squared, mass)
            sides.append(raw - both)
        definitions.append(chain(name, *sides))
    writer.define(*definitions, packed=True)

    penalties = draft.calculus.penalties.rows
    rows = [
        [total([names[a, b], penalties[j][k]]) for b, k in enumerate([*places, draft.m])]
        for a, j in enumerate(places)
    ]
    system = System([setting.unknowns[j] for j in places], rows)
    if intercept is None:
        writer.say("The normal equations then read")
        draft.deduce(system)
    else:
        _eliminate(draft, system, intercept, variables[:-1])
    return system


def _eliminate(draft: Draft, system: System, intercept: int, columns: Sequence[Expr]) -> None:
    writer, b = draft.writer, draft.setting.unknowns[intercept]
    writer.say(
        "The equation for {b} says that the deviations have {mean} zero. Take a multiple of it "
        "from each other equation, and {b} drops out. For any parameters,",
        b=b,
    )
    identities = []
    for unknown, column, equation in zip(system.unknowns, columns, system.equations, strict=True):
        slopes = Derivative(draft.Q, unknown) - draft.centre(column) * Derivative(draft.Q, b)
        left, right = equation.sides
        identities.append(chain(left, total([right, ONE / TWO * slopes])))
    writer.show(*identities)
    if draft.m == 2:
        writer.say("At a minimum the derivatives vanish, which leaves")
        draft.deduce(system)
    else:
        writer.say(
            "At a minimum the brackets with the derivatives vanish, and a linear system is left."
        )


def _define_centres(draft: Draft, variables: Sequence[Expr], bars_known: bool) -> None:
    setting, writer = draft.setting, draft.writer
    if not setting.problem.weight:
        if not bars_known:
            writer.say("A bar denotes the mean over the points:")
            bars = (chain(setting.mean(v), ONE / setting.n * setting.sum(v)) for v in variables)
            writer.show(*bars, packed=True)
        return
    assert isinstance(setting.weight, Entry)
    if (letters := _letters(variables)) and len(setting.weight.name) == 1:
        names: list[Expr] = [Symbol(rf"\bar{{{v}}}_{{{setting.weight.name}}}") for v in letters]
    else:
        mu = setting.alphabet.fresh(r"\mu \nu")
        names = [numbered(mu, j) for j in (*range(1, len(variables)), 0)]
    draft.centres = dict(zip(variables, names, strict=True))
    means = {name: setting.sum(v) / setting.sum() for v, name in draft.centres.items()}
    draft.meanings |= means
    writer.say("With weights, the means that matter are the weighted ones:")
    writer.define(*(chain(*pair) for pair in means.items()), packed=True)


def _names_of_products(draft: Draft, variables: Sequence[Expr]) -> dict[tuple[int, int], Expr]:
    S, last = draft.setting.alphabet.fresh("S C"), len(variables) - 1
    pairs = list(combinations_with_replacement(range(last), 2))
    pairs += [(a, last) for a in range(last)]
    if last > 9:  # two labels would run together
        return {pair: numbered(S, j) for pair, j in zip(pairs, count(1))}
    labels = _letters(variables)
    if not labels:
        labels = [*map(str, range(1, last + 1)), *(_letters(variables[-1:]) or "y")]
    return {(a, b): Symbol(f"{S}_{{{labels[a]}{labels[b]}}}") for a, b in pairs}


def _letters(variables: Sequence[Expr]) -> list[str]:
    """Their names, if each is one plain letter that can serve as a label."""
    names = [
        v.name for v in variables if isinstance(v, Entry) and len(v.indexes) == len(v.name) == 1
    ]
    return names if len(names) == len(variables) else []
