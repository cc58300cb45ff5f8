"""Why squares: three ways to add up deviations, and the weakness of each."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations

from lsqproof.derivation import figures
from lsqproof.derivation.document import chain
from lsqproof.derivation.numbers import decimal, literal
from lsqproof.derivation.topics.letters import n, over_points, x_bar, x_i, y_bar, y_i
from lsqproof.derivation.writer import Writer
from lsqproof.proof.expressions import ONE, TWO, ZERO, Add, Apply, Entry, Expr, Symbol, call
from lsqproof.solvers.exact import lstsq

k, b, t, j = map(Symbol, "kbtj")
Line = tuple[Fraction, ...]  # the slope and the intercept
_LOSSES: dict[str, Callable[[Fraction], Fraction]] = {
    "signed": lambda d: d,
    "absolute": abs,
    "squared": lambda d: d * d,
}


def _signed(slope: Expr, intercept: Expr) -> Expr:
    return Apply("T", (slope, intercept))


def _absolute(body: Expr) -> Expr:
    return call("abs", body)


def _exact(*rows: Sequence[int]) -> list[tuple[Fraction, ...]]:
    return [tuple(map(Fraction, row)) for row in rows]


def _deviations(points: figures.Points, line: Line) -> list[Fraction]:
    return [y - line[0] * x - line[1] for x, y in zip(*points, strict=True)]


def least_absolute_line(points: figures.Points) -> Line:
    """Some best line passes through two of the points, as a linear programme ends at a vertex."""
    lines = []
    for (x0, y0), (x1, y1) in combinations(zip(*points, strict=True), 2):
        if x0 != x1:
            slope = (y1 - y0) / (x1 - x0)
            lines.append((slope, y0 - slope * x0))
    return min(lines, key=lambda line: sum(map(abs, _deviations(points, line))))


def _compare(writer: Writer, points: figures.Points, lines: Mapping[str, Line]) -> None:
    def row(line: Line) -> list[str]:
        totals = (
            sum(map(loss, _deviations(points, line)), Fraction()) for loss in _LOSSES.values()
        )
        return [decimal(value, 4) for value in (*line, *totals)]

    writer.table(
        ["line", "slope", "intercept", *_LOSSES], *([name, *row(lines[name])] for name in lines)
    )


def _listed(points: figures.Points) -> str:
    *others, last = (f"({decimal(x)}, {decimal(y)})" for x, y in zip(*points, strict=True))
    return f"{', '.join(others)} and {last}"


def write() -> Writer:
    writer = Writer(k=k, b=b, t=t)
    writer.step("Three criteria")
    deviation = y_i - k * x_i - b
    writer.say(
        "A line of slope {k} and intercept {b} misses each point by the deviation {deviation}. To "
        "choose a line, these must be made into one number. We may add the deviations themselves, "
        "their absolute values, or their squares:",
        deviation=deviation,
    )
    writer.define(
        chain(_signed(k, b), over_points(deviation)),
        chain(Apply("L", (k, b)), over_points(_absolute(deviation))),
        chain(Apply("Q", (k, b)), over_points(deviation**2)),
    )
    writer.keep("objective")
    _cancellation(writer)
    _ties(writer)
    _outliers(writer)
    return writer


def _cancellation(writer: Writer) -> None:
    writer.step("Signed deviations have no minimum")
    writer.say("Raising the line by {t} lowers their sum, and does so without limit:")
    writer.show(chain(_signed(k, b + t), _signed(k, b) - n * t))
    writer.say("Nor does it help to ask for a sum of zero. The sum sees nothing but the means,")
    writer.show(chain(_signed(k, b), n * (y_bar - k * x_bar - b)))
    writer.say("so it is zero on every line through the centroid, whatever the slope:")
    writer.show(chain(_signed(k, y_bar - k * x_bar), ZERO))
    xs, ys, *lines = _exact((0, 1, 2), (0, 1, 2), (1, 0), (0, 1), (-3, 4))
    writer.say(
        f"The points {_listed((xs, ys))} lie on a line. The other two criteria pick it out, but to "
        "the signed sum a flat line and a falling one are just as good:"
    )
    named = dict(zip(("true", "flat", "falling"), lines, strict=True))
    _compare(writer, (xs, ys), named)
    caption = "Deviations of opposite sign cancel on every line through the centroid."
    writer.add(figures.lines("signed", caption, (xs, ys), named))


def _ties(writer: Writer) -> None:
    writer.step("Absolute deviations can tie")
    xs, ys, *lines = _exact((0, 0, 2, 2), (0, 2, 0, 2), (1, 0), (-1, 2), (0, 1))
    writer.say(
        "Absolute values cannot cancel. But the absolute value has a corner at zero, so the "
        "minimum cannot be found by setting derivatives to zero, and there is no closed form. "
        "Nor need it be unique. Two points, one above the other at heights 0 and 2, cost a line "
        "that passes them at height {t}"
    )
    writer.show(chain(_absolute(t) + _absolute(TWO - t), ">=", t + (TWO - t), TWO))
    writer.say(
        f"with equality anywhere between them. For the points {_listed((xs, ys))}, every line that "
        "passes between both pairs is therefore a minimiser, while squares prefer the middle one:"
    )
    _compare(writer, (xs, ys), dict(zip(("rising", "falling", "middle"), lines, strict=True)))


def _outliers(writer: Writer) -> None:
    writer.step("Squares are sensitive to outliers")
    S, slope = Symbol("S_{xx}"), Symbol(r"\hat{k}")
    writer.say(
        "Squares do not cancel and are smooth. Unless all the inputs are equal they have one "
        "minimiser, whose slope has a closed form:"
    )
    writer.define(
        chain(S, over_points((x_i - x_bar) ** 2)),
        chain(slope, ONE / S * over_points((x_i - x_bar) * y_i)),
        packed=True,
    )
    writer.say(
        "That form is linear in the outputs. Raise the one point {j} by {t}, and the slope moves "
        "in proportion, with no bound:",
        j=j,
    )
    raised = over_points((x_i - x_bar) * (y_i + t * call("delta", Symbol("i"), j)))
    writer.show(chain(ONE / S * raised, slope + (Entry("x", (j,)) - x_bar) / S * t))

    xs, ys = _exact((1, 2, 3, 4, 5, 6), (1, 2, 3, 4, 5, 20))
    writer.cite("the fundamental theorem of linear programming")
    writer.say(
        f"Of the points {_listed((xs, ys))}, all but the last lie on a line. By the fundamental "
        "theorem of linear programming, some line of least absolute deviations passes through two "
        "of the points, so trying each pair finds one. It ignores the outlier, while the "
        "least-squares line is dragged towards it:"
    )
    lines = {
        "least absolute": least_absolute_line((xs, ys)),
        "least squares": lstsq([(value, 1) for value in xs], ys).exact,
    }
    _compare(writer, (xs, ys), lines)
    writer.say("Squaring is the cause. The first line pays for its one large deviation with")
    first, second = (
        Add(tuple(literal(d) ** 2 for d in _deviations((xs, ys), line))) for line in lines.values()
    )
    totals = [literal(sum(d * d for d in _deviations((xs, ys), line))) for line in lines.values()]
    writer.show(chain(first, totals[0]))
    writer.say("and it is cheaper to spread the miss over all the points:")
    writer.show(chain(second, totals[1]))
    caption = (
        "One outlier turns the least-squares line, but not the line of least absolute deviations."
    )
    writer.add(figures.lines("outlier", caption, (xs, ys), lines))
    writer.say(
        "So squares are chosen for a unique answer in closed form, and for their least variance "
        "among linear unbiased estimators, but not for robustness. Where outliers are expected, "
        "absolute deviations are the safer choice."
    )
