"""The homogeneous problem, solved by the singular value decomposition, and three lines compared."""

from collections.abc import Sequence
from fractions import Fraction

from lsqproof.derivation import figures
from lsqproof.derivation.document import chain
from lsqproof.derivation.numbers import decimal
from lsqproof.derivation.topics.letters import (
    identity,
    m,
    n,
    ones,
    over_points,
    shaped,
    squared_norm,
    x,
    x_i,
    y,
    y_i,
)
from lsqproof.derivation.trees import column, matrix
from lsqproof.derivation.writer import Writer
from lsqproof.proof.expressions import ONE, ZERO, Entry, Expr, Relation, Sum, Symbol, call
from lsqproof.solvers.exact import lstsq
from lsqproof.solvers.homogeneous import NoUniqueFitError, orthogonal_line, svd_line
from lsqproof.solvers.rounding import to_fraction
from lsqproof.solvers.solution import RankDeficientError

A, B, D, U, V, Q, a, b, c, d, j, k, z = map(Symbol, "ABDUVQabcdjkz")
sigma = Symbol(r"\sigma")
sigma_j, last, a_j = Entry(sigma.name, (j,)), Entry(sigma.name, (m,)), Entry("a", (j,))
_SHIFT = 10
_DIGITS = 18
Line = tuple[Fraction, ...]


def _over_columns(body: Expr) -> Expr:
    return Sum(body, "j", ONE, m)


def write(points: figures.Points) -> Writer:
    writer = Writer(A=A, U=U, V=V, z=z, last=last, Q=Q, k=k, b=b)
    _minimum(writer)
    _line(writer)
    _numbers(writer, points)
    return writer


def _minimum(writer: Writer) -> None:
    writer.step("The decomposition")
    writer.cite("the existence of the singular value decomposition")
    shapes = {"left": shaped(U, n, m), "right": shaped(V, m, m), "values": shaped(sigma, m)}
    writer.suppose(*shapes.values())
    writer.say(
        "Let {A} have {n} rows and {m} columns, with at least as many rows as columns. We want "
        "{Az} to be as short as possible. The zero vector would do that and tell us nothing, so "
        "{z} is to have length 1. By the existence theorem for the singular value decomposition, "
        "there are {left}, {right} and {values} with",
        n=n, m=m, Az=A * z, **shapes,
    )  # fmt: skip
    writer.define(chain(D, call("diag", sigma)), chain(A, U * D * V.T), packed=True)
    orthonormal = [Relation(side, "=", identity) for side in (U.T * U, V.T * V, V * V.T)]
    ordered = [Relation(sigma_j, ">=", last), Relation(last, ">=", ZERO)]
    writer.suppose(*orthonormal, *ordered)
    writer.say(
        "The columns of {U} are orthonormal, {p}, and {V} is orthogonal, {q} and {r}. The singular "
        "values decrease, so that the last is the least: {s} and {t}.",
        **dict(zip("pqrst", [*orthonormal, *ordered], strict=True)),
    )

    writer.step("A change of basis")
    writer.suppose(shaped(a, m))
    writer.say("The columns of {V} are a basis, so every {z} has coordinates {a}:", a=shaped(a, m))
    writer.define(chain(z, V * a))
    writer.say("Neither {U} nor {V} changes a length, and so")
    length, stretched = _over_columns(a_j**2), _over_columns(sigma_j**2 * a_j**2)
    writer.show(
        chain(squared_norm(z), squared_norm(a), length),
        chain(squared_norm(A * z), squared_norm(U * D * a), squared_norm(D * a), stretched),
    )

    writer.step("The minimum")
    writer.say("No singular value is smaller than the last:")
    excess = _over_columns((sigma_j - last) * (sigma_j + last) * a_j**2)
    writer.show(chain(squared_norm(A * z) - last**2 * squared_norm(z), excess, ">=", ZERO))
    writer.keep("minimum")
    delta = call("delta", j, m)
    writer.say(
        "So a unit vector cannot make the length less than {last}. The last column of {V} reaches "
        "that bound, for its coordinates are Kronecker's {delta}, zero but for a final 1:",
        delta=delta,
    )
    writer.show(
        chain(_over_columns(delta**2), ONE),
        chain(_over_columns(sigma_j**2 * delta**2), last**2),
        packed=True,
    )
    writer.say(
        "The minimiser is unique up to its sign exactly when the last singular value is smaller "
        "than the one before it."
    )


def _line(writer: Writer) -> None:
    writer.step("A line from a null vector")
    writer.suppose(shaped(x, n), shaped(y, n))
    writer.say(
        "Take points with coordinates {x} and {y}, and a line of slope {k} and intercept {b}:",
        x=shaped(x, n),
        y=shaped(y, n),
    )
    squares = over_points((y_i - k * x_i - b) ** 2)
    writer.define(chain(B, matrix([[x, ones, -y]])), chain(Q, squares), packed=True)
    p = column([k, b, ONE])
    writer.say(
        "If the points were on the line, {B} would send the vector below to zero. So take the last "
        "right singular vector of {B}, and divide it by its third entry to read off the line; if "
        "that entry is zero there is none. What this minimises is not {Q}, but",
        B=B,
    )
    ratio = ONE / (ONE + k**2 + b**2)
    writer.show(chain(ratio * squared_norm(B * p), Q / (ONE + k**2 + b**2)))

    writer.step("Three different problems")
    writer.say(
        "Orthogonal regression is different again. From a point that is {d} above the line, the "
        "perpendicular to the line runs {across} across and {down} down, so its square is",
        d=d, across=(across := k * d / (ONE + k**2)), down=(down := d / (ONE + k**2)),
    )  # fmt: skip
    writer.check(chain(k * across + down, d), chain(across - k * down, ZERO))
    writer.show(chain(across**2 + down**2, d**2 / (ONE + k**2)))
    writer.say(
        "Least squares thus minimises {Q}, orthogonal regression minimises {orthogonal}, and the "
        "singular vector minimises {homogeneous}. If the points lie on a line, all three find it. "
        "Otherwise the divisor rewards a steep slope in the second, and a large intercept too in "
        "the third. Now raise the points and the line together by {c}:",
        orthogonal=Q / (ONE + k**2), homogeneous=Q / (ONE + k**2 + b**2), c=c,
    )  # fmt: skip
    writer.show(chain(over_points((y_i + c - k * x_i - (b + c)) ** 2), Q))
    writer.say(
        "The first two objectives are unchanged, so their lines move with the data. The third "
        "divisor changes, so the slope from the singular vector depends on where the origin is."
    )


def _three_lines(xs: Sequence[Fraction], ys: Sequence[Fraction]) -> dict[str, Line | None]:
    methods = {
        "least squares": lambda: lstsq([(value, 1) for value in xs], ys).exact,
        "orthogonal regression": lambda: orthogonal_line(xs, ys, digits=2 * _DIGITS),
        "singular vector": lambda: svd_line(xs, ys, digits=2 * _DIGITS),
    }
    lines: dict[str, Line | None] = {}
    for name, method in methods.items():
        try:
            lines[name] = tuple(map(to_fraction, method()))  # type: ignore[no-untyped-call]
        except (NoUniqueFitError, RankDeficientError):
            lines[name] = None
    return lines


def _numbers(writer: Writer, points: figures.Points) -> None:
    def tabulate(lines: dict[str, Line | None]) -> None:
        def cells(line: Line | None) -> list[str]:
            return [decimal(value, _DIGITS) for value in line] if line else ["no unique line", ""]

        writer.table(
            ["method", "slope", "intercept"], *([name, *cells(lines[name])] for name in lines)
        )

    xs, ys = points
    writer.step("The numbers")
    if len(xs) <= 8 and max(len(decimal(value)) for value in (*xs, *ys)) <= 64 // (len(xs) + 2):
        writer.say("Take these points:")
        writer.table([x_i, *map(decimal, xs)], [y_i, *map(decimal, ys)])
    writer.say(f"On the {len(xs)} points, the three methods give")
    tabulate(lines := _three_lines(xs, ys))
    writer.say(f"Raise every point by {_SHIFT}, and only the last slope can change:")
    tabulate(_three_lines(xs, [value + _SHIFT for value in ys]))
    found = {name: line for name, line in lines.items() if line}
    writer.add(figures.lines("three-lines", "The same points, and three lines.", points, found))
