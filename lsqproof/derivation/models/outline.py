"""Which steps a model's derivation has, and in what order."""

from dataclasses import dataclass

from lsqproof.derivation import figures
from lsqproof.derivation.document import Chain, Display, chain
from lsqproof.derivation.models.equations import System
from lsqproof.derivation.models.minimum import Minimum, leading_minors
from lsqproof.derivation.models.problem import Problem, affine
from lsqproof.derivation.models.setting import Setting
from lsqproof.derivation.models.solving import MOST_SUBSTITUTED, Solving
from lsqproof.derivation.output.formulas import fit_the_page
from lsqproof.derivation.trees import accented, replaced
from lsqproof.derivation.writer import Writer
from lsqproof.proof.expressions import Expr

NOTATIONS = ("sums", "means", "sxy")


@dataclass(frozen=True)
class Outline:
    writer: Writer
    setting: Setting
    forms: dict[str, list[Expr]]  # the unknowns in each notation, free of definitions
    minors: list[Expr]
    stated: list[Expr]  # the unknowns in the notation that was asked for

    def of_parameters(self, unknowns: list[Expr]) -> dict[str, Expr]:
        """Every parameter by its name, in the model's own terms."""
        problem = self.setting.problem
        values = (affine(row, unknowns) for row in problem.parameters.values())
        names = (name.text for name in problem.model.parameters)
        return dict(zip(names, map(self.setting.in_data, values), strict=True))


def outline(problem: Problem, notation: str | None) -> Outline:
    """With as few abbreviations as will let every formula fit the page."""
    m = len(problem.unknowns)
    styles = [(False, False), (True, False)] if m <= 3 else [(False, False)] if m == 4 else []
    for brief, compact in [*styles, (False, True), (True, True)]:
        written = _write(Solving(Setting(problem, brief), compact), notation)
        if fit_the_page(written.writer.steps):
            break
    return written


def _write(solving: Solving, notation: str | None) -> Outline:
    setting, writer, m = solving.setting, solving.writer, solving.m
    problem = setting.problem
    solving.state_model()
    solving.state_objective()
    solving.differentiate()
    solving.collect()

    systems: dict[str, System] = {"sums": solving.normal}
    every_form = notation is None and setting.is_line and not solving.compact
    if notation == "means" or (every_form and not problem.weight):
        systems["means"] = solving.in_means()
    centring = notation is None and problem.intercept is not None and m <= 3
    if m > 1 or problem.intercept is None:
        if notation == "sxy" or centring:
            name = "S notation" if problem.intercept is None else "centred"
            systems[name] = solving.centred(bars_known="means" in systems)
    *_, last = systems.values()
    solving.solve(last)
    forms = {name: solving.spelled_out(solving.closed_forms(s)) for name, s in systems.items()}
    if every_form:
        solving.compare_forms(list(systems.values()))
    elif m <= MOST_SUBSTITUTED:
        writer.check(*map(chain, solving.hats, forms["sums"]))
    solving.describe_fit()

    plain_line = setting.is_line and not problem.ridge
    if plain_line and not problem.weight:
        writer.add(figures.deviations())
    minimum = Minimum(solving)
    minimum.hessian()
    if m > 1:
        minimum.leading_minors()
    minimum.signs()
    minimum.uniqueness()
    minimum.global_minimum()
    if plain_line:
        writer.add(figures.bowl())
        minimum.degenerate_line()
    elif m == 1 and problem.intercept is None and not problem.ridge:
        minimum.degenerate_ray()

    stated = solving.closed_forms(last) if notation == "sxy" else forms[notation or "sums"]
    at_hats = dict(zip(solving.hats, stated, strict=True))
    stated = [replaced(form, at_hats) for form in stated]
    result = Outline(writer, setting, forms, leading_minors(solving.calculus.normal), stated)
    alone = solving.closed_forms(last) if notation and m == 2 and not solving.compact else stated
    solved: list[Chain] = [
        chain(accented("hat", name.tree), form)
        for name, form in zip(
            problem.model.parameters, result.of_parameters(alone).values(), strict=True
        )
    ]
    writer.formulas["solution"] = Display(tuple(solved))
    for parameter, formula in zip(problem.model.parameters, solved, strict=True):
        writer.formulas[parameter.text] = Display((formula,))
    return result
