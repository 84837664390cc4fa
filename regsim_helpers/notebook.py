"""Execute a notebook with papermill, in this Python, with its parameters checked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import InputError, one_of
from .text import quoted


def execute(path: str | Path, parameters: Mapping[str, Any]) -> Any:
    """The executed notebook. Relative paths among the parameters start from the current folder.

    Raises:
        InputError: For a parameter that the notebook does not declare, where papermill would only warn,
            for a cell that raises, and for a kernel that dies.
    """
    import nbformat
    import papermill
    from jupyter_client.kernelspec import NATIVE_KERNEL_NAME

    path = Path(path)
    try:
        # Given a path, papermill would take braces in it for parameters.
        notebook = nbformat.read(path, as_version=4)
        declared = papermill.inspect_notebook(notebook)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{quoted(path)} is not a notebook that can be read.") from error
    for name in parameters:
        one_of("parameter", name, declared)
    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            dict(parameters),
            kernel_name=NATIVE_KERNEL_NAME,
            progress_bar=False,
            # The kernel sometimes logs the signal that shuts it down as an error.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            kernel_manager_class=_own_python(),
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        raise InputError(
            f"Cell {error.exec_count} of {path.name} raised {error.ename}: {error.evalue}"
        ) from error
    except RuntimeError as error:
        raise InputError(
            f"The kernel died while it ran {path.name}. It may have run out of memory."
        ) from error
    executed.metadata.papermill.input_path = path.name
    return executed


def _own_python() -> type:
    """A kernel manager that sees no registered kernels, which leaves only this Python's own."""
    import zmq
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager

    class OwnPython(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            # Otherwise the machine's other users could listen to the outputs, and the kernel warns of it.
            self.transport_encryption = "auto" if zmq.has("curve") else "disabled"

    return OwnPython
