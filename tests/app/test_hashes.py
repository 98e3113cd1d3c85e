"""The committed hashes. Run this on a real GPU after any change to the compiler, a back end or the maths."""
from pathlib import Path

import pytest

LINES = (Path(__file__).resolve().parents[2] / "fixtures/hashes.txt").read_text().splitlines()


@pytest.mark.parametrize("backend", ["cpu", "fragment", "compute"])
@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_every_back_end_gives_the_committed_hash(twingrid, line, backend):
    expected, model, *options = line.split()
    model = twingrid.root / model if model.endswith(".tg") else model
    assert twingrid.json("run", model, *options, "--backend", backend)["hash"] == expected
