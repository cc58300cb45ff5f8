"""The textbook formula for a line, and the same line computed from centred data."""


def textbook(x, y):
    n = len(x)
    if x.min() == x.max():
        raise ValueError("x is constant")
    slope = (n * (x * y).sum() - x.sum() * y.sum()) / (n * (x * x).sum() - x.sum() ** 2)
    return slope, y.mean() - slope * x.mean()


def centred(x, y):
    if x.min() == x.max():
        raise ValueError("x is constant")
    dx, dy = x - x.mean(), y - y.mean()
    slope = (dx * dy).sum() / (dx * dx).sum()
    return slope, y.mean() - slope * x.mean()
