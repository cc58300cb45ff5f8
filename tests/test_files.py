import subprocess
import sys

import pytest

from lsqproof.errors import InputError
from lsqproof.files import printable, write_whole


def test_a_file_is_replaced_whole_and_keeps_its_mode(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    path.chmod(0o600)
    write_whole(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
    assert list(tmp_path.iterdir()) == [path]


def test_an_input_is_never_overwritten_even_through_a_link(tmp_path):
    data, link = tmp_path / "data.csv", tmp_path / "link.csv"
    data.write_text("x,y")
    link.symlink_to(data)
    with pytest.raises(InputError, match="is an input"):
        write_whole(link, "result", inputs=[data])
    assert data.read_text() == "x,y"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot write .*nowhere"):
        write_whole(tmp_path / "nowhere" / "out.txt", "result")


def test_control_characters_cannot_drive_a_terminal():
    assert printable("a\x1b[2J\u202eb\tβ\n") == "a\\x1b[2J\\u202eb\tβ\n"


def test_a_closed_pipe_ends_quietly():
    line = [sys.executable, "-m", "lsqproof", "prove", "1 = 1"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""
    assert child.returncode == 141
