"""The minimisers where the data do not single one out."""

from lsqproof.derivation import figures
from lsqproof.derivation.document import chain
from lsqproof.derivation.models.draft import Draft
from lsqproof.derivation.trees import (
    product,
)
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Apply,
    Expr,
    Relation,
)


def of_a_line(draft: Draft, minor: Expr) -> None:
    setting, writer = draft.setting, draft.writer
    assert setting.problem.intercept is not None
    b, k = (setting.unknowns[j] for j in (setting.problem.intercept, 1 - setting.problem.intercept))
    x, y = setting.columns[1 - setting.problem.intercept], setting.target
    c, t = setting.symbol("c a"), setting.symbol("t s")
    level = draft.centre(y)

    writer.step("The degenerate case")
    writer.say(
        "Let every {x} equal the same number {c}. Then {last} is zero, the formulas divide by "
        "zero, and the objective depends on the parameters only through {height}:",
        x=x, c=c, height=k * c + b,
    )  # fmt: skip
    flat = Apply(setting.alphabet.fresh("F R"), (k, b))
    excess, mass = (k * c + b - level) ** 2, setting.sum()
    rise = product(mass, excess) if mass is setting.n else product(excess, mass)
    writer.define(
        chain(flat, setting.sum((y - k * c - b) ** 2), rise + setting.sum((y - level) ** 2))
    )
    if x in setting.inputs:
        equal = [Relation(x, "=", c)]
        objective = draft.objective(setting.unknowns)
        writer.check(chain(minor, ZERO), chain(objective, flat), given=equal)
    writer.say(
        "It is least where the first term is zero, so every line through the centroid is a "
        "minimiser. One of them has the slope and intercept"
    )
    p, q = setting.symbol("p"), setting.symbol("q")
    writer.define(chain(p, c * level / (ONE + c**2)), chain(q, level / (ONE + c**2)), packed=True)
    writer.say(
        "and the others have slope {slope} and intercept {intercept}, for any {t}:",
        slope=p + t, intercept=q - c * t, t=t,
    )  # fmt: skip
    writer.show(chain((p + t) * c + (q - c * t), level))

    writer.step("The minimiser of least norm")
    writer.say("Along this line of minimisers the squared length of the parameter vector is")
    least = p**2 + q**2
    writer.show(chain((p + t) ** 2 + (q - c * t) ** 2, least + (ONE + c**2) * t**2, ">=", least))
    writer.add(figures.valley())
    writer.say(
        "So slope {p} and intercept {q} are the shortest solution, the one that the "
        "pseudoinverse gives. If every {x} is zero, the intercept is {level}, the slope is "
        "arbitrary, and the shortest solution has slope 0. A single point is always "
        "degenerate: every line through it fits it exactly.",
        p=p, q=q, x=x, level=level,
    )  # fmt: skip
    zero = [Relation(c, "=", ZERO)]
    writer.check(chain(p, ZERO), chain(q, level), given=zero)
    single = [Relation(setting.n, "=", ONE)]
    through = Apply(flat.name, (k, level - k * c))
    writer.check(chain(minor, ZERO), chain(through, ZERO), given=single)


def of_one_parameter(draft: Draft) -> None:
    setting, writer = draft.setting, draft.writer
    (k,), (x,) = setting.unknowns, setting.columns
    writer.step("The degenerate case")
    writer.say(
        "If every {x} is zero, the objective is {constant} whatever {k} is. Every value is "
        "then a minimiser, and the one of least norm is 0.",
        x=x, k=k, constant=(constant := setting.sum(setting.target**2)),
    )  # fmt: skip
    u = setting.sequence("u z")  # the column, whatever it is made of
    objective = setting.sum((setting.target - k * u) ** 2)
    writer.check_for_any(chain(objective, constant), Relation(u, "=", ZERO))
