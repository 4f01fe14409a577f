import errno
import os
import stat
import subprocess
import sys

import pytest

from mellinsym.cli.files.writing import write_whole

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def test_writes_text_and_bytes(tmp_path):
    path = tmp_path / "out"
    write_whole(path, "θ\n")
    assert path.read_bytes() == b"\xce\xb8\n"
    write_whole(str(path), b"\x00")
    assert path.read_bytes() == b"\x00"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    path = tmp_path / "out"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        write_whole(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"out\.csv"):
        write_whole(tmp_path / "missing" / "out.csv", "new")


@posix_only
def test_permissions_are_ordinary_or_kept(tmp_path):
    plain, path = tmp_path / "plain", tmp_path / "out"
    plain.write_text("")
    write_whole(path, "first")
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    write_whole(path, "second")
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@posix_only
def test_links_and_pipes_are_written_through(tmp_path):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to("real")
    write_whole(link, "new")
    assert (tmp_path / "real").read_text() == "new"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, "new")
        assert reader.read() == b"new"


@posix_only
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_is_continued_not_replaced(tmp_path, name):
    log = tmp_path / "log"
    log.write_text("old\n")
    script = (
        f"from mellinsym.cli.files.writing import *; print(1); write_whole({name!r}, '2'); print(3)"
    )
    with log.open("a") as stream:
        subprocess.run([sys.executable, "-c", script], stdout=stream, check=True)
    assert log.read_text() == "old\n1\n23\n"


def test_redirected_output_is_utf_8_under_any_code_page():
    done = subprocess.run(
        [sys.executable, "-m", "mellinsym", "θ"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert "'θ'" in done.stderr.decode()
