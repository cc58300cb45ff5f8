"""Least squares in matrices, for any numbers of points and of parameters."""

from lsqproof.derivation.document import chain
from lsqproof.derivation.topics.letters import (
    X,
    estimator,
    gram,
    identity,
    inverse,
    line_design,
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
from lsqproof.derivation.trees import column, matrix, product
from lsqproof.derivation.writer import Writer
from lsqproof.proof.expressions import ONE, TWO, ZERO, Apply, Derivative, Relation, Symbol, call

k, v, z, Q, H, Z = map(Symbol, "kvzQHZ")
k_hat = Symbol(r"\hat{k}")
objective = Apply("Q", (k,))
normal_equations = Relation(gram * k, "=", X.T * y)


def write() -> Writer:
    writer = Writer(X=X, y=y, k=k, v=v, n=n, m=m, Q=Q, H=H, gram=gram)
    _normal_equations(writer)
    _full_rank(writer)
    _line(writer)
    _deficient_rank(writer)
    return writer


def _normal_equations(writer: Writer) -> None:
    writer.step("The objective")
    shapes = {"design": shaped(X, n, m), "outputs": shaped(y, n), "parameters": shaped(k, m)}
    writer.suppose(*shapes.values())
    writer.say(
        "Let {design} have a row for each of {n} points and a column for each of {m} inputs; an "
        "intercept is a column of ones. Let {outputs} hold the outputs and {parameters} the "
        "parameters. The predictions are {predictions}, and the sum of the squared deviations is",
        predictions=X * k,
        **shapes,
    )
    writer.define(chain(objective, (y - X * k).T * (y - X * k)))
    writer.keep("objective")
    writer.say("The two cross terms are numbers and transposes of each other, so they are equal:")
    cross, square = k.T * X.T * y, k.T * X.T * X * k
    writer.show(
        chain(
            objective,
            y.T * y - y.T * X * k - cross + square,
            y.T * y - product(TWO, cross) + square,
        )
    )

    writer.step("The gradient")
    writer.say(
        "Gradients are columns. That of a linear form is its coefficient, and that of a quadratic "
        "form with the symmetric matrix {gram} is twice that matrix times {k}:"
    )
    gradient = Derivative(Q, k)
    writer.show(chain(gradient, 2 * X.T * X * k - 2 * X.T * y, -(2 * X.T * (y - X * k))))
    writer.keep("gradient")

    writer.step("The normal equations")
    writer.say("At a minimum the gradient vanishes,")
    writer.impose(chain(gradient, ZERO))
    writer.say("which is a system of {m} linear equations:")
    writer.show(chain(gram * k, X.T * y), given=[Relation(gradient, "=", ZERO)])
    writer.keep("normal-equations")


def _full_rank(writer: Writer) -> None:
    writer.step("The Hessian")
    writer.say("The gradient is linear in {k}, so the Hessian is the same everywhere:")
    writer.define(chain(H, Derivative(Derivative(Q, k), k.T), 2 * X.T * X))
    writer.keep("hessian")

    writer.step("Definiteness and rank")
    writer.suppose(shaped(v, m))
    writer.say("For any {vector} the quadratic form is a squared length:", vector=shaped(v, m))
    form = v.T * H * v
    writer.show(chain(form, 2 * (X * v).T * (X * v), 2 * squared_norm(X * v), ">=", ZERO))
    writer.say(
        "It is zero if and only if {Xv} is the zero vector, and {Xv} is a combination of the "
        "columns of {X}. So {H} is positive definite if and only if no non-trivial combination "
        "vanishes, that is, if and only if {X} has full column rank {m}. This needs at least as "
        "many points as parameters. By the same argument {gram} and {X} have the same null space, "
        "so that {gram} is invertible in just this case.",
        Xv=X * v,
    )
    for side in (form, gram * v):
        writer.check(chain(X * v, ZERO), given=[Relation(side, "=", ZERO)])
        writer.check(chain(side, ZERO), given=[Relation(X * v, "=", ZERO)])

    writer.step("The solution at full rank")
    writer.say("Multiply the normal equations by the inverse of {gram}:")
    writer.define(chain(k_hat, estimator))
    writer.keep("solution")
    writer.check(chain(gram * k_hat, X.T * y))
    writer.check(chain(k, k_hat), given=[normal_equations])
    writer.say("Its residual is orthogonal to every column,")
    writer.show(chain(X.T * (y - X * k_hat), ZERO))
    writer.say("so the cross term drops out when it is compared with any other {k}:")
    writer.show(chain(objective - Apply("Q", (k_hat,)), squared_norm(X * (k - k_hat)), ">=", ZERO))
    writer.say("The minimum is therefore global, and at full rank it is reached nowhere else.")


def _line(writer: Writer) -> None:
    writer.step("The line as a special case")
    writer.suppose(shaped(x, n))
    writer.say(
        "For a line, the columns are the inputs {inputs} and the vector {ones} of ones:",
        inputs=shaped(x, n),
        ones=ones,
    )
    writer.define(chain(Z, line_design))
    sx, sy, sxx, sxy = map(over_points, (x_i, y_i, x_i**2, x_i * y_i))
    writer.say("The products in the normal equations are the familiar sums,")
    writer.show(
        chain(Z.T * Z, matrix([[sxx, sx], [sx, n]])), chain(Z.T * y, column([sxy, sy])), packed=True
    )
    writer.say(
        "and unless all the inputs are equal, the slope and the intercept are the entries of"
    )
    numerators = column([n * sxy - sx * sy, sxx * sy - sx * sxy])
    writer.show(chain(inverse(Z.T * Z) * Z.T * y, ONE / (n * sxx - sx**2) * numerators))


def _deficient_rank(writer: Writer) -> None:
    pseudo = call("pinv", X)
    shortest, free = pseudo * y, (identity - pseudo * X) * z
    writer.step("Deficient rank")
    writer.cite("the existence of the Moore-Penrose pseudoinverse")
    writer.say(
        "If the columns are dependent, {gram} has no inverse. But every matrix has exactly one "
        "Moore-Penrose pseudoinverse {pseudo}, for which",
        pseudo=pseudo,
    )
    writer.show(
        chain(X * pseudo * X, X),
        chain(pseudo * X * pseudo, pseudo),
        chain((X * pseudo).T, X * pseudo),
        chain((pseudo * X).T, pseudo * X),
        packed=True,
    )
    writer.suppose(shaped(z, m))
    writer.say("With it the normal equations have a solution for each {z}:", z=shaped(z, m))
    writer.show(chain(gram * (shortest + free), X.T * y))
    writer.say(
        "There are no others, for any solution is of this form with itself as {z}. They all make "
        "the same predictions, and nothing does better:",
        z=z,
    )
    writer.check(chain(shortest + (identity - pseudo * X) * k, k), given=[normal_equations])
    gap = objective - Apply("Q", (shortest,))
    writer.show(
        chain(X * (shortest + free), X * pseudo * y),
        chain(gap, squared_norm(X * k - X * pseudo * y), ">=", ZERO),
    )

    writer.step("The solution of least norm")
    writer.say("The two parts of a solution are orthogonal, so their squared lengths add:")
    least = squared_norm(shortest)
    writer.show(chain(squared_norm(shortest + free), least + squared_norm(free), ">=", least))
    writer.say(
        "Hence {shortest} is the shortest minimiser. At full rank it is the only one, and equals "
        "{hat}.",
        shortest=shortest,
        hat=k_hat,
    )
    writer.check(chain(shortest, k_hat))
