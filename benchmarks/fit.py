"""`lsqproof fit` beside a pandas and statsmodels script, as whole processes."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import LSQPROOF, print_table, process

SCRIPT = """
import sys, pandas as pd, statsmodels.api as sm
table = pd.read_csv(sys.argv[1])
X = table.drop(columns="y")
if sys.argv[2]:
    X["square"] = X["x1"] ** 2
fit = sm.OLS(table["y"], sm.add_constant(X)).fit()
print(fit.params, fit.bse, fit.rsquared)
"""
CASES = [
    (20, 1, "%.4f", ""),
    (1_000_000, 1, "%.4f", ""),
    (1_000_000, 1, "%.17g", ""),
    (1_000_000, 1, "%.17g", "y = a + b*x1 + c*x1^2"),
    (1_000_000, 10, "%.4f", ""),
    (1_000_000, 10, "%.17g", ""),
]


def write(path, rows, inputs, style):
    """In pieces, since a child process is charged for the peak memory of its parent."""
    rng, piece = np.random.default_rng(0), min(rows, 10_000)
    line = ",".join([style] * (inputs + 1)) + "\n"
    with path.open("w") as file:
        print(*(f"x{j + 1}" for j in range(inputs)), "y", sep=",", file=file)
        for _ in range(rows // piece):
            file.write(line * piece % tuple(rng.normal(0, 100, piece * (inputs + 1)).tolist()))


def row(path, rows, inputs, style, model):
    write(path, rows, inputs, style)
    ours, our_peak = process([*LSQPROOF, "fit", path, *(["--model", model] if model else [])], 2)
    theirs, their_peak = process([sys.executable, "-c", SCRIPT, path, model], 2)
    times = f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}"
    shape = f"{rows:,} × {inputs + 1}", f"`{style}`", "quadratic" if model else "linear"
    return *shape, *times, f"{our_peak:.0f}", f"{their_peak:.0f}"


if __name__ == "__main__":
    header = ["table", "cells", "model", "lsqproof, s", "script, s", "ratio", "MB", "script's MB"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, [row(Path(folder, "table.csv"), *case) for case in CASES])
