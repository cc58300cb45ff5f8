"""Least squares as an estimator: its mean, its variance, and why no rival has less."""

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
    over_points,
    shaped,
    squared_norm,
    x,
    x_bar,
    x_i,
    y,
)
from lsqproof.derivation.trees import matrix
from lsqproof.derivation.writer import Writer
from lsqproof.proof.expressions import ONE, ZERO, Expr, Mean, Noise, Relation, Symbol, call

a, e, C, D, M, Z = map(Symbol, "aeCDMZ")
beta, noise, sigma = map(Symbol, (r"\beta", r"\varepsilon", r"\sigma"))
beta_hat, rival = Symbol(r"\hat{\beta}"), Symbol(r"\tilde{\beta}")
rss, S = Symbol(r"\mathrm{RSS}"), Symbol("S_{xx}")
variance = sigma**2


def _mean(of: Expr) -> Expr:
    return call("E", of)


def _variance(of: Expr) -> Expr:
    return call("Var", of)


def write() -> Writer:
    writer = Writer(X=X, y=y, n=n, m=m, beta=beta, hat=beta_hat, variance=variance, M=M, D=D)
    _moments(writer)
    _residual_variance(writer)
    _least_variance(writer)
    return writer


def _moments(writer: Writer) -> None:
    writer.step("The statistical model")
    shapes = {"design": shaped(X, n, m), "truth": shaped(beta, m), "noise": shaped(noise, n)}
    writer.suppose(*shapes.values(), Noise(noise, ZERO, variance, normal=False))
    writer.say(
        "Let {design} be fixed, with linearly independent columns, and let {truth} be the true "
        "parameters. The outputs are their predictions plus a random error {noise}:",
        **shapes,
    )
    writer.define(chain(y, X * beta + noise))
    writer.say(
        "The errors have mean zero and a common variance, and they are uncorrelated. They need "
        "not be normal, or even independent:"
    )
    writer.impose(chain(_mean(noise), ZERO), chain(_variance(noise), variance * identity))

    writer.step("Unbiasedness")
    writer.say(
        "Put the model into the estimator. It is the truth plus a linear image of the error:"
    )
    gain = inverse(gram) * X.T
    writer.define(chain(beta_hat, estimator, beta + gain * noise))
    writer.keep("solution")
    writer.say("Expectation is linear, so on average the estimator is right:")
    writer.show(chain(_mean(beta_hat), beta + gain * _mean(noise), beta))

    writer.step("The variance")
    writer.say("A fixed matrix comes out of a variance on the left, and transposed on the right:")
    sandwich = gain * _variance(noise) * X * inverse(gram)
    writer.show(chain(_variance(beta_hat), sandwich, variance * inverse(gram)))
    writer.keep("variance")

    writer.step("The variances for a line")
    writer.suppose(shaped(x, n))
    writer.say(
        "For a line through inputs {inputs} that are not all equal, put", inputs=shaped(x, n)
    )
    writer.define(chain(Z, line_design), chain(S, over_points((x_i - x_bar) ** 2)), packed=True)
    writer.say(
        "The variances of the slope and of the intercept stand on the diagonal, and their "
        "covariance beside it:"
    )
    entries = matrix([[ONE, -x_bar], [-x_bar, Mean(x_i**2, "i", n)]])
    writer.show(chain(variance * inverse(Z.T * Z), variance / S * entries))
    writer.say(
        "Inputs that are widely spread give a precise slope, and inputs with mean zero make the "
        "two estimates uncorrelated."
    )


def _residual_variance(writer: Writer) -> None:
    writer.step("The residual sum of squares")
    writer.say("The residual is the error, less the part of it that the fit has absorbed:")
    writer.define(
        chain(M, identity - X * inverse(gram) * X.T), chain(e, y - X * beta_hat, M * noise)
    )
    writer.say("{M} is symmetric and equal to its own square, so")
    writer.check(chain(M.T, M), chain(M**2, M))
    writer.define(chain(rss, e.T * e, noise.T * M * noise))
    writer.say("Only the squares of the errors have a mean other than zero, which leaves a trace:")
    writer.show(chain(_mean(rss), variance * call("tr", M), (n - m) * variance))
    writer.keep("rss")
    writer.say(
        "Each parameter uses up one degree of freedom. With more points than parameters, this "
        "gives an unbiased estimator of {variance}:"
    )
    writer.show(chain(_mean(rss / (n - m)), variance))


def _least_variance(writer: Writer) -> None:
    writer.step("Linear unbiased estimators")
    writer.suppose(shaped(C, m, n))
    writer.say("Any linear estimator is given by a fixed matrix {C}:", C=shaped(C, m, n))
    writer.define(chain(rival, C * y))
    writer.say("The error averages out of it, and leaves")
    writer.show(chain(_mean(rival), C * X * beta))
    unbiased = Relation(C * X, "=", identity)
    writer.suppose(unbiased)
    writer.say(
        "This is {beta} for every {beta} exactly when {unbiased}, which we now assume. The "
        "departure from least squares is",
        unbiased=unbiased,
    )
    writer.check(chain(_mean(rival), beta))
    writer.define(chain(D, C - inverse(gram) * X.T))
    writer.say("and unbiasedness says that")
    writer.show(chain(D * X, ZERO))

    writer.step("The Gauss-Markov theorem")
    writer.say("Therefore the cross terms vanish from the variance:")
    excess = variance * D * D.T
    writer.show(chain(_variance(rival), variance * C * C.T, _variance(beta_hat) + excess))
    writer.suppose(shaped(a, m))
    writer.say(
        "The excess is positive semidefinite. For any combination of the parameters, with "
        "coefficients {a},",
        a=shaped(a, m),
    )
    gap = _variance(a.T * rival) - _variance(a.T * beta_hat)
    writer.show(chain(gap, variance * squared_norm(D.T * a), ">=", ZERO))
    writer.keep("gauss-markov")
    writer.say(
        "So least squares has the least variance among linear unbiased estimators, for each "
        "parameter and each prediction. The theorem says nothing of biased estimators such as "
        "ridge, or of non-linear ones such as the median, and these can do better."
    )
