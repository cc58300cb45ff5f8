"""A derivation put together: its steps, closed forms, cross-check, example and exercise."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from lsqproof.derivation.crosscheck import CrossCheck, cross_check
from lsqproof.derivation.document import Display, chain
from lsqproof.derivation.models import statement
from lsqproof.derivation.models.problem import ModelProblem, affine
from lsqproof.derivation.models.setting import Setting
from lsqproof.derivation.models.wording import title
from lsqproof.derivation.objectives.draft import Draft
from lsqproof.derivation.objectives.outline import Outline, Wishes, opened, outline
from lsqproof.derivation.objectives.quadratic import Minimisation, NotQuadratic
from lsqproof.derivation.objectives.statement import state_givens, state_objective, usual_signs
from lsqproof.derivation.result import Derivation
from lsqproof.derivation.selection import PROBLEM
from lsqproof.derivation.style import NoteStyle
from lsqproof.derivation.trees import accented
from lsqproof.derivation.writer import Writer
from lsqproof.errors import InputError
from lsqproof.notation.editing import replaced
from lsqproof.notation.models import latex_name
from lsqproof.notation.names import is_letter
from lsqproof.proof.expressions import Declaration, Expr

if TYPE_CHECKING:
    from lsqproof.derivation.example import Parameters
    from lsqproof.derivation.observations import Observations
    from lsqproof.tables.chunks import DataTable


@dataclass(frozen=True)
class Order:
    """What is wanted, whatever the problem."""

    style: NoteStyle
    wishes: Wishes
    digits: int
    table: DataTable | None = None
    seed: int | None = None  # of an exercise


def of_model(
    problem: ModelProblem, order: Order, weights: str | None, ridge: Fraction
) -> Derivation:
    setting = Setting(problem)
    if unidentifiable := _unidentifiable(setting, order.style):
        return unidentifiable
    letter = ""
    if error := problem.model.error:
        letter = latex_name(error.removesuffix("_i").removesuffix("_t").removesuffix("ᵢ"))
        letter = letter if is_letter(letter) and letter != r"\epsilon" else ""
        order = replace(order, wishes=replace(order.wishes, noise=True))
    new = partial(Draft, setting.minimisation, order.style, [*setting.taken], letter)
    draft, data = opened(new, partial(statement.state, setting)), None
    if order.table is not None and draft.fit:
        from lsqproof.derivation.observations import TableSums

        data = TableSums(setting, draft.fit, order.table, weights, ridge)
    parameters = {
        name.text: (name.tree, affine(problem.parameters[name.tree], setting.unknowns))
        for name in problem.model.parameters
    }
    written, derivation = _finished(
        title(problem, order.style), draft, order, data, parameters, setting.meanings
    )
    derivation.run_crosscheck = partial(
        cross_check, setting, written.forms, written.minors, order.digits
    )
    return derivation


def _unidentifiable(setting: Setting, style: NoteStyle) -> Derivation | None:
    distinct = len(set(setting.columns)) == len(setting.columns)
    if distinct and setting.meanings.keys() <= {setting.target}:
        return None  # distinct products of powers of the inputs are independent
    from lsqproof.derivation.models.identifiability import explain, null_direction

    if not (direction := null_direction(setting)):
        return None
    statement.state_model(writer := Writer(style), setting)
    explain(writer, setting, direction)
    return Derivation(style.text("title.unidentifiable"), writer.steps, style, identifiable=False)


def of_objective(
    text: str, params: Sequence[str], givens: Sequence[str], order: Order
) -> Derivation:
    from lsqproof.derivation.objectives.reading import read_objective

    problem, params = read_objective(text, params, givens)
    try:
        return of_quadratic(problem, params, order)[1]
    except NotQuadratic:
        from lsqproof.derivation.objectives import nonlinear

        if order.table or order.seed is not None or order.wishes != Wishes():
            raise InputError(
                "the objective is not quadratic in its parameters, so there is no closed form "
                "for an example, an exercise, statistics or a notation"
            ) from None
        writer = nonlinear.write(problem, order.style)
        return Derivation(
            order.style.text("title.nonlinear"), writer.steps, order.style, writer.formulas
        )


def _key(name: str) -> str:
    """`beta_0` for `\\boldsymbol{\\beta}_0`, as a model would name it."""
    plain = re.sub(r"\\(?:mathbf|boldsymbol|bm|vec)\s*(?:\{([^{}]*)\})?", r"\1", name)
    return re.sub(r"^\\(?![a-z]+\{)", "", plain.strip())


def of_quadratic(
    problem: Minimisation,
    params: Sequence[str],
    order: Order,
    state: Callable[[Draft], None] | None = None,
) -> tuple[Outline, Derivation]:
    """`state` writes the opening, if that is to be more than the givens and the objective."""
    assumed = usual_signs(Draft(problem, order.style))
    problem = replace(problem, givens=(*problem.givens, *assumed))

    def plainly(draft: Draft) -> None:
        state_givens(draft.writer, problem, assumed)
        state_objective(draft)

    draft, data = opened(partial(Draft, problem, order.style, (), ""), state or plainly), None
    if order.table is not None:
        from lsqproof.derivation.observations import InstanceValues

        data = InstanceValues.of_table(draft, order.table)
    turned = problem.transposes
    parameters = {
        _key(name): (turned[u], u.T) if u in turned else (u, u)
        for name, u in zip(params, problem.unknowns, strict=True)
    }
    heading = order.style.text("title.lagrange" if problem.constraints else "title.objective")
    written, derivation = _finished(heading, draft, order, data, parameters, dict(problem.aliases))
    if written.solution:
        derivation.run_crosscheck = checker(written, order.digits)
    return written, derivation


def checker(written: Outline, digits: int) -> Callable[[], CrossCheck]:
    from lsqproof.derivation.polarisation import cross_check_objective

    quadratic = written.draft.quadratic
    posed = quadratic.problem, quadratic.multipliers
    return partial(cross_check_objective, *posed, written.forms, written.minors, digits)


def _finished(
    heading: str,
    draft: Draft,
    order: Order,
    data: Observations | None,
    parameters: Parameters,
    meanings: Mapping[Expr, Expr],
) -> tuple[Outline, Derivation]:
    """`meanings` gives the user's own terms for the letters of the draft."""
    wishes, writer, fit = order.wishes, draft.writer, draft.fit
    if data and fit and fit.is_line and fit.plain and wishes.notation in (None, "sxy"):
        x = fit.columns[fit.intercept == 0]
        binary = set(data.floats(x).tolist()) == {0, 1} and not data.value(
            fit.total(x, x) - fit.total(x)
        )
        if wishes.binary and not binary:
            raise InputError("the input must take the values 0 and 1, and no others")
        wishes = replace(wishes, binary=binary)
    written = outline(draft, wishes, data.value if data else None)
    if not written.solution:
        return written, Derivation(heading, writer.steps, order.style, identifiable=False)

    def of_parameters(values: Sequence[Expr]) -> dict[str, Expr]:
        at = dict(zip(draft.parameters, values, strict=True))
        return {
            name: replaced(replaced(tree, at), meanings) for name, (_, tree) in parameters.items()
        }

    formulas = {
        name: Display(
            tuple(replace(c, sides=tuple(replaced(s, meanings) for s in c.sides)) for c in d.chains)
        )
        for name, d in writer.formulas.items()
    }
    solved = {
        name: chain(accented("hat", parameters[name][0]), form)
        for name, form in of_parameters(written.stated).items()
    }
    formulas["solution"] = Display(tuple(solved.values()))
    formulas |= {name: Display((formula,)) for name, formula in solved.items()}
    theirs = {new.name: old.name for new, old in draft.problem.aliases}
    shapes = (given for given in draft.problem.givens if isinstance(given, Declaration))
    at_hats = dict(zip(draft.hats.values(), written.stated, strict=False))
    derivation = Derivation(
        heading,
        writer.steps,
        order.style,
        formulas,
        of_parameters(written.solution),
        of_parameters([replaced(form, at_hats) for form in written.stated]),
        [replaced(minor, meanings) for minor in written.minors],
        [replace(shape, name=theirs.get(shape.name, shape.name)) for shape in shapes],
    )
    if order.seed is not None:
        data = _set_exercise(derivation, written, wishes, order.seed)
    if data:
        from lsqproof.derivation.example import Arithmetic, in_matrices

        if draft.quadratic.in_scalars:
            derivation.example = Arithmetic(written, data, parameters).example(wishes.noise)
        else:
            derivation.example = in_matrices(written, data, parameters)
    return written, derivation


def _set_exercise(
    derivation: Derivation, written: Outline, wishes: Wishes, seed: int
) -> Observations:
    from lsqproof.derivation.exercise import Exercise

    exercise, style = Exercise(written, seed, wishes.binary), derivation.style
    problem = [step for step in derivation.steps if step.section == PROBLEM]
    steps = [*problem, exercise.data_step(), exercise.tasks(wishes)]
    derivation.sheet = Derivation(
        style.text("title.exercise", title=derivation.title), steps, style
    )
    derivation.title = style.text("title.solutions", title=derivation.title)
    derivation.steps = [*derivation.steps, exercise.data_step()]
    derivation.is_solution = True
    return exercise.data
