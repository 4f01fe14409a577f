import re
from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_and_is_committed_with_its_outputs(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")  # so that the kernel draws inline
    committed, fresh = (nbformat.read(path, as_version=4) for _ in range(2))
    nbclient.NotebookClient(
        fresh, timeout=300, resources={"metadata": {"path": tmp_path}}
    ).execute()
    for old, new in zip(committed.cells, fresh.cells, strict=True):
        outputs = [
            [o for o in cell.get("outputs", []) if o.get("name") != "stderr"] for cell in (old, new)
        ]
        assert bool(outputs[0]) == bool(outputs[1]), new.source
        assert not any("Warning" in output.get("text", "") for output in new.get("outputs", []))
        assert not re.search(r"\._[a-z]", new.source), "a private name"
