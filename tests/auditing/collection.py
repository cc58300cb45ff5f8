"""Sound solvers, and solvers with one realistic defect each."""

from fractions import Fraction

import numpy as np
import scipy.linalg

SOUND, FAULTY = {}, {}


def sound(**options):
    def register(solver):
        SOUND[solver.__name__] = solver, options
        return solver

    return register


def faulty(kind, cause=None, **options):
    """The audit must find this kind and, if one is given, establish this cause."""

    def register(solver):
        FAULTY[solver.__name__] = solver, options, kind, cause
        return solver

    return register


def require_rank(diagonal, X):
    floor = 4 * max(X.shape) * np.finfo(X.dtype).eps * np.linalg.norm(X, axis=0)
    if len(X) < X.shape[1] or (abs(diagonal) <= floor).any():
        raise np.linalg.LinAlgError("singular")


@sound()
def householder(X, y):
    Q, R = np.linalg.qr(X)
    require_rank(np.diag(R), X)
    return scipy.linalg.solve_triangular(R, Q.T @ y)


@sound()
def pivoted_qr(X, y):
    """In float64 whatever the input, with a basic solution where X is singular."""
    X, y = X.astype(float), y.astype(float)
    norms = np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1
    Q, R, order = scipy.linalg.qr(X / norms, mode="economic", pivoting=True)
    rank = np.sum(abs(np.diag(R)) > 4 * max(X.shape) * np.finfo(float).eps)
    b = np.zeros(X.shape[1])
    b[order[:rank]] = np.linalg.solve(R[:rank, :rank], Q[:, :rank].T @ y)
    return b / norms


@sound()
def scaled_svd(X, y):
    norms = np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1
    return np.linalg.lstsq(X / norms, y)[0] / norms


@sound()
def augmented_gram_schmidt(X, y):
    A, m = np.column_stack([X, y]), X.shape[1]
    R = np.zeros((m, m + 1), X.dtype)
    for j in range(m):
        R[j, j] = np.linalg.norm(A[:, j])
        require_rank(R[j, j], X[:, [j]] * m)
        R[j, j + 1 :] = A[:, j] / R[j, j] @ A[:, j + 1 :]
        A[:, j + 1 :] -= np.outer(A[:, j] / R[j, j], R[j, j + 1 :])
    return scipy.linalg.solve_triangular(R[:, :m], R[:, m])


@sound(signature="line")
def two_pass(x, y):
    if x.min() == x.max():
        raise ValueError("x is constant")
    dx = x - x.mean()
    slope = dx @ (y - y.mean()) / (dx @ dx)
    return slope, y.mean() - slope * x.mean()


@sound(signature="line", max_rows=300)
def fractions(x, y):
    x, y, n = list(map(Fraction, x.tolist())), list(map(Fraction, y.tolist())), len(x)
    sxy = n * sum(a * b for a, b in zip(x, y, strict=True)) - sum(x) * sum(y)
    slope = sxy / (n * sum(a * a for a in x) - sum(x) ** 2)
    return slope, (sum(y) - slope * sum(x)) / n


@sound(weights=True)
def weighted_qr(X, y, weights):
    return householder(X * np.sqrt(weights)[:, None], y * np.sqrt(weights))


# Numerical defects

SQUARES, SCALE, SINGLE = (
    "squares the condition number",
    "scale-sensitive",
    "single precision inside",
)


@faulty("inaccurate", SQUARES)
def normal_equations(X, y):
    householder(X, y)
    return np.linalg.solve(X.T @ X, X.T @ y)


@faulty("inaccurate")
def refined_normal_equations(X, y):
    b = normal_equations(X, y)
    return b + normal_equations(X, y - X @ b)


@faulty("inaccurate", SQUARES)
def gram_schmidt_without_y(X, y):
    householder(X, y)
    Q = X.copy()
    for j in range(X.shape[1]):
        Q[:, j] /= np.linalg.norm(Q[:, j])
        Q[:, j + 1 :] -= np.outer(Q[:, j], Q[:, j] @ Q[:, j + 1 :])
    return np.linalg.solve(np.triu(Q.T @ X), Q.T @ y)


@faulty("inaccurate")
def reflection_of_fixed_sign(X, y):
    householder(X, y)
    A, m = np.column_stack([X, y]), X.shape[1]
    for j in range(m):
        v = A[j:, j].copy()
        v[0] -= np.linalg.norm(v)
        if v.any():
            A[j:] -= np.outer(2 * v / (v @ v), v @ A[j:])
    return scipy.linalg.solve_triangular(A[:m, :m], A[:m, m])


@faulty("inaccurate", SQUARES, signature="line")
def raw_sums(x, y):
    two_pass(x, y)
    slope = (len(x) * (x @ y) - x.sum() * y.sum()) / (len(x) * (x @ x) - x.sum() ** 2)
    return slope, y.mean() - slope * x.mean()


@faulty("inaccurate", signature="line")
def centres_x_only(x, y):
    two_pass(x, y)
    slope = (x - x.mean()) @ y / np.sum((x - x.mean()) ** 2)
    return slope, y.mean() - slope * x.mean()


@faulty("inaccurate", SCALE, signature="line")
def epsilon_in_the_denominator(x, y):
    dx = x - x.mean()
    slope = dx @ (y - y.mean()) / (dx @ dx + 1e-30)
    return slope, y.mean() - slope * x.mean()


@faulty("not-finite", signature="line")
def through_the_correlation(x, y):
    two_pass(x, y)
    slope = np.corrcoef(x, y)[0, 1] * y.std() / x.std()
    return slope, y.mean() - slope * x.mean()


@faulty("raises", signature="line")
def constant_by_allclose(x, y):
    if np.allclose(x, x[0]):
        raise ValueError("x is constant")
    return two_pass(x, y)


@faulty("inaccurate", signature="line")
def flat_by_allclose(x, y):
    return (0, y.mean()) if np.allclose(y, y[0], atol=0) else two_pass(x, y)


@faulty("inaccurate", SINGLE)
def stores_float32(X, y):
    return householder(X.astype(np.float32).astype(float), y)


@faulty("inaccurate", SINGLE)
def returns_float32(X, y):
    return householder(X, y).astype(np.float32)


@faulty("inaccurate", "hidden ridge")
def hidden_ridge(X, y):
    m = X.shape[1]
    return householder(np.vstack([X, 1e-7 * np.eye(m)]), np.append(y, np.zeros(m)))


@faulty("inaccurate", "rank cut-off")
def coarse_cut_off(X, y):
    norms = np.linalg.norm(X, axis=0) + ~X.any(axis=0)
    return np.linalg.lstsq(X / norms, y, rcond=1e-10)[0] / norms


@faulty("inaccurate", "scale-sensitive rank cut-off")
def unscaled_cut_off(X, y):
    return np.linalg.lstsq(X, y)


@faulty("inaccurate", "rounds its result")
def rounds_its_result(X, y):
    return householder(X, y).round(10)


@faulty("inaccurate")
def snaps_to_whole_numbers(X, y):
    b = householder(X, y)
    return np.where((abs(b - b.round()) < 1e-9) & (abs(b) > 0.5), b.round(), b)


@faulty("inaccurate", SCALE)
def zeroes_small_coefficients(X, y):
    b = householder(X, y)
    return np.where(abs(b) < 1e-15, 0, b)


@faulty("inaccurate", SCALE)
def clips_coefficients(X, y):
    return householder(X, y).clip(-1e20, 1e20)


@faulty("inaccurate")
def stops_early(X, y):
    b = np.zeros(X.shape[1])
    for _ in range(5):
        b += 0.99 * householder(X, y - X @ b)
    return b


@faulty("inaccurate")
def fast_path_when_tall(X, y):
    return normal_equations(X, y) if len(X) > 10_000 else householder(X, y)


@faulty("inaccurate")
def fast_path_for_float32(X, y):
    return normal_equations(X, y) if X.dtype == np.float32 else householder(X, y)


# Singular input


@faulty("not-a-minimiser")
def no_rank_check(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


@faulty("not-a-minimiser")
def zeros_when_singular(X, y):
    try:
        return householder(X, y)
    except np.linalg.LinAlgError:
        return np.zeros(X.shape[1])


@faulty("not-finite", signature="line")
def divides_by_zero(x, y):
    dx = x - x.mean()
    slope = dx @ (y - y.mean()) / (dx @ dx)
    return slope, y.mean() - slope * x.mean()


@faulty("raises")
def refuses_square(X, y):
    if len(X) <= X.shape[1]:
        raise ValueError("too few rows")
    return householder(X, y)


# Bookkeeping


@faulty("inaccurate", "drops rows")
def drops_the_last_block(X, y):
    whole = len(X) // 256 * 256 or len(X)
    return householder(X[:whole], y[:whole])


@faulty("inaccurate")
def pads_with_the_last_row(X, y):
    rows = np.arange(len(X) + (-len(X) % 64 if len(X) > 64 else 0)).clip(max=len(X) - 1)
    return householder(X[rows], y[rows])


@faulty("inaccurate", "drops rows", signature="line")
def unrolled_in_pairs(x, y):
    return two_pass(x[: len(x) // 2 * 2], y[: len(x) // 2 * 2])


@faulty("inaccurate", "depends on size")
def samples_when_tall(X, y):
    step = 2 if len(X) > 5000 else 1
    return householder(X[::step], y[::step])


@faulty("inaccurate", "drops rows")
def drops_duplicate_rows(X, y):
    table = np.unique(np.column_stack([X, y]), axis=0)
    return householder(table[:, :-1], table[:, -1])


@faulty("inaccurate", "drops rows", signature="line")
def takes_zero_for_missing(x, y):
    return two_pass(x[x != 0], y[x != 0])


@faulty("inaccurate", signature="line")
def trims_outliers(x, y):
    kept = abs(y - y.mean()) <= 6 * y.std()
    return two_pass(x[kept], y[kept])


@faulty("inaccurate", "depends on the order of the rows", signature="line")
def sorts_x_alone(x, y):
    return two_pass(np.sort(x), y)


@faulty("raises", signature="line")
def compares_the_ends(x, y):
    if x[0] == x[-1]:
        raise ValueError("x is constant")
    return two_pass(x, y)


@faulty("inaccurate", "permuted", signature="line")
def intercept_first(x, y):
    return two_pass(x, y)[::-1]


@faulty("not-finite", signature="line")
def scales_by_the_mean(x, y):
    slope, intercept = two_pass(x / x.mean(), y)
    return slope / x.mean(), intercept


@faulty("inaccurate", "permuted")
def permutes_twice(X, y):
    order = np.argsort(np.linalg.norm(X, axis=0))
    return householder(X[:, order], y)[order]


@faulty("inaccurate")
def takes_any_constant_for_ones(X, y):
    return householder(np.where((np.ptp(X, axis=0) == 0) & (len(X) > 1) & X.all(axis=0), 1, X), y)


@faulty("inaccurate")
def at_most_sixteen_columns(X, y):
    return np.pad(householder(X[:, :16], y), (0, max(X.shape[1] - 16, 0)))


@faulty("inaccurate", "depends on memory layout")
def assumes_row_major(X, y):
    return householder(X.ravel(order="K").reshape(X.shape), y)


@faulty("inaccurate", "depends on memory layout", signature="line")
def ignores_strides(x, y):
    return two_pass(
        x, np.lib.stride_tricks.as_strided(y, strides=(np.sign(y.strides[0]) * y.itemsize,))
    )


@faulty("wrong-shape")
def drops_zero_columns(X, y):
    return householder(X[:, X.any(axis=0)], y)


@faulty("inaccurate", "misuses the weights", weights=True)
def squares_the_weights(X, y, w):
    return householder(X * w[:, None], y * w)


@faulty("inaccurate", weights=True)
def raises_zero_weights(X, y, w):
    return weighted_qr(X, y, np.where(w > 0, w, 1e-8))


# Side effects and state


@faulty("changes-input", signature="line")
def centres_in_place(x, y):
    slope, intercept = two_pass(x, y)
    y -= y.mean()
    return slope, intercept


@faulty("changes-input")
def lets_lapack_overwrite(X, y):
    b = householder(X, y)
    scipy.linalg.qr(X, mode="r" if len(X) < 100 else "raw", overwrite_a=True)
    return b


@faulty("unrepeatable")
def caches_by_x(X, y, cache={}):  # noqa: B006
    return cache.setdefault((X.shape, hash(X.tobytes())), householder(X, y))


@faulty("inaccurate", "ignores y or keeps an old answer")
def caches_by_shape(X, y, cache={}):  # noqa: B006
    return cache.setdefault(X.shape, householder(X, y))


@faulty("unrepeatable")
def caches_by_identity(X, y, last=[None, None]):  # noqa: B006
    if last[0] is not X:
        last[:] = X, X.copy()
    return householder(last[1], y)


@faulty("unrepeatable")
def reuses_its_buffer(X, y, buffer=np.empty(100)):  # noqa: B008
    buffer[: X.shape[1]] = householder(X, y)
    return buffer[: X.shape[1]]


@faulty("unrepeatable")
def shuffles_the_rows(X, y, random=np.random.default_rng(0)):  # noqa: B008
    order = random.permutation(len(X))
    return householder(X[order], y[order])


@faulty("unrepeatable", signature="line")
def keeps_state_after_an_error(x, y, pending=[]):  # noqa: B006
    pending.extend(zip(x, y, strict=True))
    line = two_pass(*np.array(pending).T)
    pending.clear()
    return line
