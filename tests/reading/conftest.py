import pandas as pd
import pytest

from regsim_helpers.reading import ReadOptions, open_table, storage


class Read:
    """A dataset, with its rows as a DataFrame and its notes as one text."""

    def __init__(self, dataset):
        self.columns, self.removed, self.streamed = dataset.columns, dataset.removed, dataset.streamed
        self.said = " ".join(note.message for note in dataset.notes)
        self.frame = pd.concat(dataset.map(lambda chunk: pd.DataFrame(chunk.values, index=chunk.labels)))
        for name, column in dataset.columns.items():
            if column.kind == "factor":
                self.frame[name] = pd.Categorical.from_codes(self.frame[name], column.levels)


@pytest.fixture
def read(tmp_path):
    def read(data, names=("y", "x", "g"), others=False, like=None, as_labels=(), as_times=(), **options):
        if isinstance(data, str | bytes):
            (tmp_path / "t.csv").write_bytes(data.encode() if isinstance(data, str) else data)
            data = tmp_path / "t.csv"
        table = open_table(data, names, ReadOptions(**options))
        return Read(table.read([table.resolve(name) for name in names], others, like, as_labels, as_times))

    return read


@pytest.fixture
def in_batches(monkeypatch):
    """A call after which a few hundred cells make a long table."""

    def shrink():
        monkeypatch.setattr(storage, "CHUNK_CELLS", 200)
        monkeypatch.setattr(storage, "MEMORY_CELLS", 200)

    return shrink
