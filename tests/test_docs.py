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
REAL_PAGE = ROOT.parent / "shared" / "documents" / "slr-olsdist.md"
# What an example needs, by a word in its command.
ABSENT = {
    word: need
    for word, need, present in [
        ("octave", "octave", shutil.which("octave")),
        (".pdf", "pdflatex", shutil.which("pdflatex")),
        (REAL_PAGE.name, "../shared", REAL_PAGE.exists()),
    ]
    if not present
}


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return [body for _, body in re.findall(rf"^(`{{3,}}){language}\n(.*?)^\1$", text, re.M | re.S)]


def run(line, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "COLUMNS": "100"}
    return subprocess.run(line, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


@pytest.fixture
def folder(tmp_path):
    copy = shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")
    if REAL_PAGE.exists():
        shutil.copy(REAL_PAGE, copy)
    return copy


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page, folder):
    code = "\n".join(blocks(page, "python"))
    (folder / "page.py").write_text(code, encoding="utf-8")
    runner = ["-m", "pytest", "-q"] if "\ndef test_" in code else []
    result = run([sys.executable, *runner, "page.py"], folder)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_console_examples(page, folder):
    absent = set()
    for example in re.split(r"^\$ ", "\n".join(blocks(page, "console")), flags=re.M)[1:]:
        line, shown = re.match(r"((?:.*\\\n)*.*)\n?((?s:.*))", example).groups()
        if lacking := {need for word, need in ABSENT.items() if word in line}:
            absent |= lacking
            continue
        result = run(["bash", "-c", line], folder)
        printed = " ".join((result.stdout + result.stderr).split())
        assert "Traceback" not in result.stderr, line
        assert shown.strip() or result.returncode in (0, 1), printed
        for part in re.split(r"\.\.\.|\n", shown):
            assert " ".join(part.split()) in printed, line
    if absent:
        pytest.skip(f"the other examples ran, but {', '.join(sorted(absent))} is absent")


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
