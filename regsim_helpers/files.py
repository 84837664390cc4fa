"""Output that appears whole or not at all, and replaces only what it should."""

import errno
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations
from pathlib import Path
from typing import IO

from .errors import InputError
from .text import listing, quoted

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


def output_path(place: str | os.PathLike[str], *suffixes: str) -> Path:
    """The path of an output in a format with these suffixes. It may have no suffix, but no other."""
    path = Path(place).expanduser()
    if path.suffix and path.suffix.lower() not in suffixes:
        choices = listing(suffixes).replace(" and ", " or ")
        raise InputError(f"Cannot write {quoted(path)}: the name of this output must end in {choices}.")
    with _writing(path):
        behind = _target(path) if path.is_symlink() else path
    if behind.suffix and behind.suffix.lower() != (path.suffix.lower() or suffixes[0]):
        raise InputError(
            f"Cannot write {quoted(path)}: it links to {quoted(behind.name)}, of another format."
        )
    return path


@contextmanager
def whole_files(paths: Sequence[Path], inputs: Sequence[Path | None] = ()) -> Iterator[list[IO[bytes]]]:
    """Open files that take these paths together, once the block ends without an error.

    Until then they have no name, so even a killed process leaves nothing behind. A file that is replaced
    keeps its mode, its owner and its links. None may be one of the `inputs`.
    """
    _check_apart(paths, inputs)
    try:
        with ExitStack() as stack:
            drafts = []
            for path in paths:
                with _writing(path):
                    _check_writable(path)
                    folder = next(parent for parent in _target(path).parents if parent.exists())
                    drafts.append(stack.enter_context(tempfile.TemporaryFile(dir=folder)))
            yield list(drafts)
            _publish(drafts, paths, stack)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        reason = os.strerror(error.errno)
        raise InputError(f"Cannot write {listing(map(quoted, paths))}: {reason}.") from error


def _publish(drafts: Sequence[IO[bytes]], paths: Sequence[Path], cleanup: ExitStack) -> None:
    """Put each draft in its place. If one fails, as a workbook open in Excel does, undo the earlier ones."""
    steps = []
    for draft, path in zip(drafts, paths, strict=True):
        with _writing(path):
            target, backup = _target(path), None
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.seek(0)
            new = _copy_beside(target, draft, cleanup)
            if target.exists() and len(paths) > 1:
                with target.open("rb") as old:
                    backup = _copy_beside(target, old, cleanup)
            steps.append((path, target, new, backup))
    with ExitStack() as undo:
        for path, target, new, backup in steps:
            with _writing(path):
                _replace(target, new)
            if backup is None:
                undo.callback(target.unlink)
            else:
                undo.callback(_replace, target, backup)
        undo.pop_all()


def _copy_beside(target: Path, content: IO[bytes], cleanup: ExitStack) -> Path:
    """A hidden file with the target's mode. On Windows, one from `tempfile` would not inherit permissions."""
    copy = target.with_name(f".regsim-{secrets.token_hex(8)}")
    cleanup.callback(copy.unlink, missing_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
    with open(copy, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        shutil.copyfileobj(content, file)
    if target.exists():
        copy.chmod(mode)
    return copy


def _replace(target: Path, source: Path) -> None:
    """Rename, which is atomic, unless that would cut a hard link or change the owner."""
    old, new = (target if target.exists() else source).stat(), source.stat()
    if old.st_nlink == 1 and (old.st_uid, old.st_gid) == (new.st_uid, new.st_gid):
        source.replace(target)
    else:
        shutil.copyfile(source, target)


def _check_writable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"Cannot write {quoted(path)}: it is a folder.")
    if path.exists():
        if not path.is_file():
            raise InputError(f"Cannot write {quoted(path)}: it is not an ordinary file.")
        if not path.stat().st_mode & 0o222:
            raise InputError(f"Cannot write {quoted(path)}: it is read-only.")
        # On Windows this fails while another program holds the file.
        path.open("r+b").close()


def _check_apart(outputs: Sequence[Path], inputs: Sequence[Path | None]) -> None:
    for path in outputs:
        if any(source is not None and _same_file(path, source) for source in inputs):
            raise InputError(
                f"Cannot write {quoted(path)}: it is the table being analysed. Choose another name."
            )
    for first, second in combinations(outputs, 2):
        if _same_file(first, second):
            raise InputError(f"Two outputs would both be {quoted(second)}. Give each its own name.")


def _same_file(first: Path, second: Path) -> bool:
    try:
        return _target(first) == _target(second) or first.samefile(second)
    except OSError:
        return False


def _target(path: Path) -> Path:
    """The file itself, behind any symbolic links."""
    return Path(os.path.realpath(path))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {quoted(path)}: {error.strerror or error}.") from error
