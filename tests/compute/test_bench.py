"""`twingrid bench`, and the peers that tools/peers sets beside it."""
import json
import subprocess
import sys
from pathlib import Path

import pytest

SPEED = Path(__file__).resolve().parents[2] / "tools" / "speed"
sys.path.insert(0, str(SPEED))
race = __import__("race")


@pytest.mark.parametrize("backend", ["cpu", "compute"])
def test_bench_times_the_same_run_as_run(twingrid, backend):
    options = ("impulse", "--steps", 12, "--backend", backend)
    timed = twingrid.json("bench", *options, "--samples", 3)
    assert (timed["backend"], timed["steps"], timed["samples"]) == (backend, 12, 3)
    assert timed["hash"] == twingrid.json("run", *options)["hash"]
    assert timed["slowest"] <= timed["cell_steps_per_second"] <= timed["fastest"]
    assert timed["cell_steps_per_second"] == pytest.approx(25 * 12 / timed["seconds"], rel=1e-4)


def test_bench_counts_operations_and_bytes(twingrid):
    (twingrid.folder / "m.tg").write_text("""grid 8 x 8
field u = 0
field v = 1
repeat 3 { pass p { u' = u[1, 0] * v + sqrt(x + y) - mean(v) } }
""")
    timed = twingrid.json("bench", "m.tg", "--steps", 4, "--samples", 1, "--backend", "cpu")
    assert timed["operations_per_cell_step"] == pytest.approx(3 * 4, abs=0.5)  # the mean is divided in each
    assert timed["bytes_per_cell_step"] == pytest.approx(3 * (4 + 12), abs=0.5)
    for share, work in ("arithmetic", "operations"), ("memory", "bytes"):
        done = timed["cell_steps_per_second"] * timed[f"{work}_per_cell_step"]
        assert timed[f"{share}_share"] == pytest.approx(done / timed[f"{share}_ceiling"], rel=1e-3)


def test_bench_chooses_a_model_and_a_length(twingrid):
    printed = twingrid("bench", "--size", "64x64", "--backend", "cpu", "--samples", 1).stdout
    assert printed.startswith("gray-scott, 64 x 64, cpu back end") and "cell-steps a second" in printed


def test_bench_times_a_frame(twingrid):
    options = ("--size", "16x16", "--steps", 1, "--samples", 1, "--frame", "40x30")
    frame = twingrid.json("bench", "life", *options)["frame"]
    assert (frame["width"], frame["height"]) == (40, 30)
    assert frame["steps"] >= 1 and 0 < frame["shortest"] <= frame["seconds"] <= frame["longest"]


def test_bench_refuses_what_it_cannot_time(twingrid):
    assert "at least 1" in twingrid("bench", "impulse", "--steps", 0, status=2).stderr
    assert "need a --frame" in twingrid("bench", "impulse", "--view", "h", status=2).stderr
    unstable = ("impulse", "--set", "k=9", "--steps", 200, "--backend", "cpu")
    assert "not finite" in twingrid("bench", *unstable, status=1).stderr


def check_with_numpy(twingrid, rule):
    worker = [sys.executable, "-B", SPEED / "worker.py", "NumPy", rule,
              twingrid.build, twingrid.folder, "", "0"]
    return subprocess.run(worker, input="", capture_output=True, text=True)


@pytest.mark.parametrize("rule", race.RULES)
def test_the_peers_rules_are_the_shipped_models(twingrid, rule):
    race.Twingrid(twingrid.build, twingrid.folder).save_states(rule, 12 if rule in race.CUBES else 64)
    result = check_with_numpy(twingrid, rule)
    assert result.returncode == 0, result.stderr
    assert "difference" in json.loads(result.stdout)


def test_a_peer_with_another_rule_is_refused(twingrid):
    program = race.Twingrid(twingrid.build, twingrid.folder)
    program.models["wave"] = twingrid.folder / "stiffer.tg"
    program.models["wave"].write_text((SPEED / "wave.tg").read_text().replace("k = 0.25", "k = 0.2501"))
    program.save_states("wave", 64)
    assert "does not compute twingrid's wave" in check_with_numpy(twingrid, "wave").stderr


@pytest.mark.parametrize("suite, peers", [("cpu", {"C loop", "NumPy"}), ("mesa", {"plain pass"})])
def test_peers_writes_a_table_and_a_plot(twingrid, suite, peers):
    if suite == "mesa" and twingrid.sanitized:
        pytest.skip("Python cannot load a library built with AddressSanitizer")
    out = twingrid.folder
    subprocess.run([sys.executable, twingrid.root / "tools" / "peers", "--quick", "--suite", suite,
                    "--build", twingrid.build, "--out", out], check=True)
    rows = json.loads((out / "results.json").read_text())["rows"]
    assert {name for row in rows for name, peer in row["peers"].items() if peer["rate"] > 0} == peers
    assert (out / "table.md").read_text().count("² | ") == len(rows)
    assert (out / "plot.png").read_bytes().startswith(b"\x89PNG")
