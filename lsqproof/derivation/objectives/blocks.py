"""The solution in matrices: one unknown is eliminated after another."""

from dataclasses import replace

from lsqproof.derivation.algebra import Monomial
from lsqproof.derivation.document import Display, chain
from lsqproof.derivation.objectives.draft import Draft, brackets
from lsqproof.derivation.objectives.systems import System, ratio
from lsqproof.derivation.output import formulas
from lsqproof.derivation.trees import accented, dot, factors, less, negative, product, terms
from lsqproof.errors import InputError
from lsqproof.notation.editing import replaced
from lsqproof.notation.latex import latex
from lsqproof.proof.expressions import ONE, ZERO, Add, Expr, Mul, Neg, Pow


def solve(draft: Draft) -> dict[Expr, Expr]:
    """Returns the formulas that are displayed, by the name of each."""
    writer, system = draft.writer, draft.normal
    writer.step("blocks", "solution")
    forms: dict[Expr, Expr] = {}
    while system.unknowns[1:] and not all(map(draft.algebra.is_scalar, system.unknowns)):
        # Numbers are the easiest to divide by, and a multiplier has no equation of its own yet.
        first = min(
            reversed(system.unknowns),
            key=lambda u: (u not in draft.parameters, not draft.algebra.is_scalar(u)),
        )
        forms[first], system = _eliminate(draft, system, system.unknowns.index(first))
    if system.unknowns[1:]:
        forms |= _by_determinants(draft, system)
    else:
        (last,), ((pivot, right),) = system.unknowns, system.rows
        pivot = _named(draft, pivot) if forms else pivot
        _say_invertible(draft, pivot, last)
        forms[last] = _quotient(draft, right, pivot)
        writer.say("back" if len(forms) > 1 else "solve", "solution.hat")
    shown = {draft.hats[u]: replaced(forms[u], draft.hats) for u in reversed(forms)}
    writer.define(*(chain(*pair) for pair in shown.items()))
    writer.keep("solution")
    writer.check(*map(draft.at_hats, draft.normal.equations(draft.algebra)))
    for new, old in draft.problem.transposes.items():
        writer.say("transposed")
        hat = draft.hats[new]
        writer.define(chain(accented("hat", old), hat.T, draft.algebra.expanded(shown[hat].T)))
    return shown


def _by_determinants(draft: Draft, system: System) -> dict[Expr, Expr]:
    """Of unknowns that are all numbers, the last first."""
    draft.writer.say("numbers")
    short = draft.abbreviated(system, "s a", "t c")
    numerators, denominator = short.solve(draft.algebra)
    _say_invertible(draft, denominator, system.unknowns[0])
    draft.writer.cite("Cramer's rule")
    draft.writer.say("cramer", "solution.hat")
    ratios = [ratio(draft.algebra, numerator, denominator) for numerator in numerators]
    return dict(zip(system.unknowns[::-1], ratios[::-1], strict=True))


def spelled_out(draft: Draft, shown: dict[Expr, Expr]) -> list[Expr]:
    """Of every unknown, leaning on no definition."""
    forms: dict[Expr, Expr] = {}
    for hat, form in shown.items():
        forms[hat] = draft.spelled(_signs_in_front(replaced(form, forms)))
    return [forms[hat] for hat in draft.hats.values()]


def _signs_in_front(tree: Expr) -> Expr:
    match tree := tree.map(_signs_in_front):
        case Neg(body):
            return negative(body)
        case Mul(parts) if any(isinstance(part, Neg) for part in parts):
            return product(*parts)
    return tree


def _named(draft: Draft, pivot: Expr) -> Expr:
    nested = _has_inverse_inside(pivot) and not draft.algebra.is_scalar(pivot)
    if not (terms(pivot)[1:] or nested):
        return pivot
    draft.writer.say("name")
    draft.writer.define(draft.name(name := draft.alphabet.symbol("A S G B"), pivot))
    return name


def _has_inverse_inside(pivot: Expr) -> bool:
    return any(isinstance(f, Pow) and isinstance(f.base, Mul | Add) for f in factors(pivot))


def _say_invertible(draft: Draft, pivot: Expr, unknown: Expr) -> None:
    if pivot is ZERO:
        raise InputError(f"the objective does not determine {latex(unknown)}")
    inverse = draft.algebra.inverse(pivot)
    if draft.algebra.is_scalar(pivot):
        if pivot.names and pivot not in draft.algebra.sizes:
            draft.writer.say("nonzero", pivot=pivot)
    elif isinstance(inverse, Pow) and inverse.base is pivot:
        definite = chain(pivot, "succ", ZERO)
        # A lone product such as XᵀX is definite only for some data.
        if not isinstance(pivot, Mul) and draft.writer.can_prove(definite.links[0]):
            draft.writer.say("definite", pivot=pivot)
            draft.writer.check(definite)
        else:
            draft.writer.say("invertible", pivot=pivot)


def _quotient(draft: Draft, right: Expr, pivot: Expr) -> Expr:
    inverse = draft.algebra.inverse(pivot)
    if draft.algebra.is_scalar(right) and pivot is not ONE and right is not ZERO:
        return negative(right.body / pivot) if isinstance(right, Neg) else right / pivot
    whole = right if inverse is ONE else product(inverse, right)
    match draft.algebra.terms(whole, kept=brackets(*factors(whole))):
        case [Monomial(word=(first, second, *rest)) as term] if rest and second is first**-ONE:
            return draft.algebra.tree([replace(term, word=tuple(rest))])
    return whole


def _eliminate(draft: Draft, system: System, place: int) -> tuple[Expr, System]:
    """That unknown in terms of the others, and the equations that are left."""
    writer, algebra, unknown = draft.writer, draft.algebra, system.unknowns[place]
    others = [j for j in range(len(system.rows)) if j != place]
    own, rest = system.rows[place], [system.unknowns[j] for j in others]
    pivot = _named(draft, own[place])
    _say_invertible(draft, pivot, unknown)
    remainder = algebra.expanded(less(own[-1], dot((own[j] for j in others), rest)))
    form = _quotient(draft, remainder, pivot)
    writer.say("express" if system is draft.normal else "express_next", unknown=unknown)
    equations = [equation.links[0] for equation in system.equations(algebra)]
    writer.show(solved := chain(unknown, form), given=[equations[place]])

    inverse, rows = algebra.inverse(pivot), []
    for j in others:
        row = system.rows[j]
        left = [algebra.tidied(row[k] - row[place] * inverse * own[k]) for k in (*others, -1)]
        if all(isinstance(term, Neg) for term in terms(left[others.index(j)])):
            left = [algebra.tidied(-entry) for entry in left]
        rows.append(left)
    writer.say("substitute")
    if writer.full:
        for j in others:
            sides = equations[j].children
            start = algebra.expanded(replaced(sides[0], {unknown: form}), kept=brackets(remainder))
            lines = dict.fromkeys([start, algebra.expanded(start)])
            given = [*solved.links, equations[j]]
            shown = [chain(line, sides[1]) for line in lines]
            one_each = len(formulas.lines(Display(tuple(shown)))) == len(shown)
            writer.show(*(shown if one_each else shown[:1]), given=given)
        writer.say("collect")
    reduced = System(rest, rows)
    writer.add(Display(remaining := tuple(reduced.equations(algebra))))
    for j, equation in zip(others, remaining, strict=True):
        writer.check(equation, given=[*solved.links, equations[j]])
    return form, reduced
