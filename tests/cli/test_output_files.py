"""Outputs appear whole or not at all, and replace only what they should."""

import errno
import os
from pathlib import Path

import pytest

import regsim_helpers as rs
from regsim_helpers.files import output_path, whole_files


def write(*paths, inputs=()):
    with whole_files(paths, inputs) as files:
        for file in files:
            file.write(b"new")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.html"
    path.write_text("old")
    return path


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(old, mode):
    old.chmod(mode)
    write(old)
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", mode)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_replaced_file_keeps_its_links(old, link):
    link(old, other := old.with_name("link.html"))
    write(other)
    assert old.read_text() == "new"
    assert other.samefile(old)
    assert len(list(old.parent.iterdir())) == 2


def test_a_read_only_file_an_input_and_a_pipe_are_refused(old):
    with pytest.raises(rs.InputError, match="table being analysed"):
        write(old, inputs=[None, old])
    old.chmod(0o444)
    with pytest.raises(rs.InputError, match="read-only"):
        write(old)
    os.mkfifo(pipe := old.with_name("pipe"))
    with pytest.raises(rs.InputError, match="ordinary file"):
        write(pipe)
    assert old.read_text() == "old"


def test_another_format_s_suffix_is_refused():
    assert output_path("Tables.XLSX", ".xlsx") == Path("Tables.XLSX")
    with pytest.raises(rs.InputError, match=r"must end in \.xlsx"):
        output_path("other.csv", ".xlsx")


def test_a_locked_file_undoes_the_others(old, monkeypatch):
    replace = Path.replace

    def locked(source, target):
        if target.suffix == ".xlsx":
            raise PermissionError(errno.EACCES, "Permission denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(rs.InputError, match=r"tables\.xlsx"):
        write(old, old.with_name("new.ipynb"), old.with_name("tables.xlsx"))
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_a_full_disk_is_one_line_and_leaves_nothing(tmp_path):
    with pytest.raises(rs.InputError, match="No space left"), whole_files([tmp_path / "new" / "page.html"]):
        raise OSError(errno.ENOSPC, "")
    assert not list(tmp_path.iterdir())


def test_a_link_does_not_hide_another_format(regsim, tmp_path):
    (tmp_path / "kept.csv").write_text("old")
    (tmp_path / "link.xlsx").symlink_to("kept.csv")
    status, _, errors = regsim("predict cars.csv --response Price --predictors Weight -o link.xlsx")
    assert status == 2 and "kept.csv" in errors and (tmp_path / "kept.csv").read_text() == "old"
