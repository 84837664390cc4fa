"""Output that appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from .errors import InputError
from .text import quoted


@contextmanager
def whole_files(paths: Sequence[Path]) -> Iterator[list[IO[bytes]]]:
    """Open files that take these paths together, once the block ends without an error.

    Until then they have no name, so even a killed process leaves nothing behind.
    """
    with ExitStack() as stack:
        drafts = []
        for path in paths:
            if path.is_dir():
                raise InputError(f"Cannot write {quoted(path)}: it is a folder.")
            with _writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts.append(stack.enter_context(tempfile.TemporaryFile(dir=path.parent)))
        yield list(drafts)
        finished = []
        for draft, path in zip(drafts, paths, strict=True):
            with _writing(path):
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix=".", dir=path.parent))
                finished.append(Path(folder, "finished"))
                with finished[-1].open("wb") as file:
                    draft.seek(0)
                    shutil.copyfileobj(draft, file)
        for source, path in zip(finished, paths, strict=True):
            with _writing(path):
                source.replace(path)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {quoted(path)}: {error.strerror}.") from error
