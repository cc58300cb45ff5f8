"""Timing and tables for the benchmarks."""

import os
import subprocess
import sys
import time

IMPORTS = [sys.executable, "-c", "import sympy, numpy"]
LSQPROOF = [sys.executable, "-m", "lsqproof"]


def best_seconds(call, repeats=5):
    """The quickest of several runs, which is the one least disturbed by other work."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def process(command, repeats=3):
    """The best seconds and the peak megabytes of a whole process."""
    peaks = []

    def run():
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1):
            raise subprocess.CalledProcessError(child.returncode, command)
        peaks.append(usage.ru_maxrss / 1024)

    return best_seconds(run, repeats), max(peaks)


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
