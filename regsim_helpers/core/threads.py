"""Linear algebra on one thread."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any


def one_thread() -> AbstractContextManager[Any]:
    """Hold BLAS to one thread: faster on our narrow matrices, and the same digits on any number of cores."""
    return _libraries(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(maxsize=1)
def _libraries(modules: int) -> Any:
    """The search takes milliseconds, so it is repeated only after an import, which may bring a BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
