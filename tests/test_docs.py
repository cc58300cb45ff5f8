"""Every example in the README and the docs runs, and prints what the page shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS = {"octave": r"octave", "pdflatex": r"\.pdf\b"}


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return [body for _, body in re.findall(rf"^(`{{3,}}){language}\n(.*?)^\1$", text, re.M | re.S)]


def run(line, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "COLUMNS": "100"}
    return subprocess.run(line, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page, folder):
    (folder / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    result = run([sys.executable, "page.py"], folder)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_console_examples(page, folder):
    absent = set()
    for example in re.split(r"^\$ ", "\n".join(blocks(page, "console")), flags=re.M)[1:]:
        line, shown = re.match(r"((?:.*\\\n)*.*)\n?((?s:.*))", example).groups()
        if lacking := {
            p for p, use in NEEDS.items() if re.search(use, line) and not shutil.which(p)
        }:
            absent |= lacking
            continue
        result = run(["bash", "-c", line], folder)
        printed = " ".join((result.stdout + result.stderr).split())
        assert "Traceback" not in result.stderr, line
        assert shown.strip() or result.returncode in (0, 1), printed
        for part in re.split(r"\.\.\.|\n", shown):
            assert " ".join(part.split()) in printed, line
    if absent:
        pytest.skip(f"the other examples ran, but {', '.join(sorted(absent))} is not installed")


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
