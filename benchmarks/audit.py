"""What an audit costs, and whether it tells faulty solvers from sound ones.

python benchmarks/audit.py [--seeds 200]
"""

import runpy
from argparse import ArgumentParser
from collections import Counter, defaultdict
from pathlib import Path

from timing import IMPORTS, LSQPROOF, best_seconds, print_table, process

COLLECTION = Path(__file__).resolve().parent.parent / "tests" / "auditing" / "collection.py"


def costs():
    baseline, memory = process(IMPORTS)
    rows = [('`python -c "import sympy, numpy"`', f"{baseline:.2f}", "1.0", f"{memory:.0f}")]
    for target in ("numpy.linalg:lstsq", "statistics:linear_regression --signature line"):
        seconds, memory = process([*LSQPROOF, "audit", *target.split()])
        row = f"{seconds:.2f}", f"{seconds / baseline:.1f}", f"{memory:.0f}"
        rows.append((f"`lsqproof audit {target}`", *row))

    # Only now: a child's peak memory starts from its parent's.
    import numpy as np

    import lsqproof

    seconds = best_seconds(lambda: lsqproof.audit(np.linalg.lstsq), 3)
    rows.append(("`audit(numpy.linalg.lstsq)`", f"{seconds:.2f}", f"{seconds / baseline:.1f}", ""))
    print_table(("run", "seconds", "× imports", "MB"), rows)


def verdicts(seeds):
    import lsqproof

    collection = runpy.run_path(str(COLLECTION))
    accused, peak = Counter(), defaultdict(float)
    for seed in range(seeds):
        for name, (solver, options) in collection["SOUND"].items():
            report = lsqproof.audit(solver, seed=seed, **options)
            accused[name] += not report.passed
            peak[name] = max(
                peak[name], *(r.judgement.ratio for r in report.results if r.judgement)
            )
    header = "sound solver", f"seeds of {seeds} that accuse it", "largest ratio (100 passes)"
    print_table(header, [(name, accused[name], f"{peak[name]:.1f}") for name in peak])

    faulty = collection["FAULTY"].values()
    caught = sum(not lsqproof.audit(solver, **options) for solver, options, *_ in faulty)
    print(f"\nFaulty solvers caught with default settings: {caught} of {len(faulty)}")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="on which to run the sound solvers")
    seeds = parser.parse_args().seeds
    costs()
    print()
    verdicts(seeds)
