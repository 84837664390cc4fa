import pytest

from regsim_helpers.cli import main


@pytest.fixture
def regsim(capsys, cars, tmp_path, monkeypatch):
    """Runs a command beside cars.csv, and gives its status, its output and its errors."""
    monkeypatch.chdir(tmp_path)
    cars.to_csv("cars.csv", index=False)

    def run(line, *more):
        return main([*line.split(), *more]), *capsys.readouterr()

    return run
