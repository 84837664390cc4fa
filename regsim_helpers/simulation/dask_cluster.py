"""Studies on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError
from ..text import quoted


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Inside this block, `simulate` runs on the Dask scheduler at `address`."""
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. Install the extra: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {quoted(address)}.") from error
    with client, parallel_config(backend="dask"):
        yield
