"""twingrid-mpi gives what one process gives. The ranks talk through shared memory alone."""
import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest

LAUNCH = ("mpirun --quiet --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 "
          "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo").split()
CPU = "--backend", "cpu"
HEAT = "run", "heat", "--size", "24x23", *CPU


class Ranks:
    def __init__(self, twingrid):
        self.folder, self.path = twingrid.folder, twingrid.build / "twingrid-mpi"
        # Open MPI keeps much of what it allocates.
        leaks = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        self.env = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                    "ASAN_OPTIONS": leaks}

    def start(self, *words):
        return subprocess.Popen([*LAUNCH, *map(str, words)], cwd=self.folder, env=self.env, text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def launch(self, *words, status=0):
        with self.start(*words) as job:
            out, self.errors = job.communicate()
        assert job.returncode == status, out + self.errors
        return out

    def json(self, count, *arguments, status=0):
        return json.loads(self.launch("-n", count, self.path, *arguments, "--json", status=status))


@pytest.fixture
def ranks(twingrid):
    if not (twingrid.build / "twingrid-mpi").exists():
        pytest.skip("MPI was not found, so twingrid-mpi is not built")
    return Ranks(twingrid)


def write(twingrid, source):
    (twingrid.folder / "m.tg").write_text(source)
    return "run", "m.tg", *CPU


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.mark.parametrize("count, models, first", [
    (3, 12, 1), (2, 6, 1000000), (7, 2, 21), (2, 2, 2000000),
    *(long(count, 100, first) for count in (1, 2, 3, 7) for first in (100, 1000100, 2000100))])
def test_random_models(ranks, twingrid, count, models, first):
    words = ranks.launch("-n", count, twingrid.build / "tests/mpi.random_ranks", models, first).split()
    assert int(words[0]) >= models / 3 and words[4] == "0"


@pytest.mark.parametrize("count", [long(1), long(2), long(3), long(7)])
def test_every_shipped_model_agrees_or_is_refused(ranks, twingrid, count):
    for model in (twingrid.root / "models").glob("*.tg"):
        run = "run", model, "--steps", 3, *CPU
        with ranks.start("-n", count, ranks.path, *run, "--json") as job:
            result = json.loads(job.communicate()[0])
        if "error" in result:
            assert "needs the whole grid" in result["error"] or "--halo" in result["error"], model
        else:
            assert result["hash"] == twingrid.json(*run)["hash"], model


def test_sums_probes_solves_and_mixed_walls_on_large_grids(ranks, twingrid):
    """Its first coarse level is cut too, and its halos are deep enough for several steps."""
    run = write(twingrid, """grid 531 x 517, edges wrap
        field u = random()
        field v = random()
        field p = 0
        edges v: mirror
        edges p: dirichlet(0)
        setup { solve p within 0.01 { laplacian(p) = u - 0.4 } }
        pass a { u' = u + 0.1 * laplacian(u) + 0.01 * v[0, 2]; v' = 0.5 * v[1, -1] + 0.3 * u }
        every 5 { pass b { u' = u - mean(u) + minimum(v) + sample(v, cell + vec2(0, 3 * sin(v))) } }
        record top = at(u, 3, 0)
        record bottom = at(u, 3, 400)""") + ("--steps", 11)
    alone, together = twingrid.json(*run), ranks.json(3, *run)
    assert (together["hash"], together["records"]) == (alone["hash"], alone["records"])


def test_ranks_on_different_back_ends_agree(ranks, twingrid):
    run = "run", "gray-scott", "--size", "20x19", "--steps", 9, "--json"
    each = [["-n", 1, ranks.path, *run, "--backend", name, ":"] for name in ("fragment", "cpu", "compute")]
    assert json.loads(ranks.launch(*sum(each, [])[:-1]))["hash"] == twingrid.json(*run[:-1], *CPU)["hash"]
    checked = ranks.json(2, "--readback-compare", *run[1:-1], "--backend", "fragment")
    assert checked["verdict"] == "pass"


@pytest.mark.parametrize("size, walls, options", [
    ("36x10x45", "wrap", []), ("70x131", "mirror", ["--halo", 9]), long("33x9x50", "mirror", ["--halo", 5])])
def test_the_interior_is_computed_before_the_halos_arrive(ranks, twingrid, size, walls, options):
    """Each back end splits its first dispatch after an exchange. Rows of 70 are padded on a GPU."""
    run = write(twingrid, f"""grid {size.replace("x", " x ")}, edges {walls}
        field u = random()
        field v = 0
        pass p {{ v' = v + 0.1 * laplacian(u); u' = u + v' }}""")[:2] + ("--steps", 23, *options, "--json")
    each = [["-n", 1, ranks.path, *run, "--backend", name, ":"] for name in ("compute", "compute", "cpu")]
    assert json.loads(ranks.launch(*sum(each, [])[:-1]))["hash"] == twingrid.json(*run[:4], *CPU)["hash"]


@pytest.mark.long
@pytest.mark.parametrize("threads, walls", [(1, "wrap"), (1, "mirror"), (2, "wrap")])
def test_native_code_takes_the_rims_in_tiles(ranks, twingrid, threads, walls):
    run = write(twingrid, f"""grid 300 x 260 x 61, edges {walls}
        field u = random()
        pass p {{ u' = u + 0.1 * laplacian(u) }}""") + ("--steps", 14)
    together = ranks.json(2, *run, "--threads", threads, "--cpu-code", "native")
    assert together["hash"] == twingrid.json(*run, "--cpu-code", "interpreter")["hash"]


def test_ranks_with_several_threads(ranks, twingrid):
    run = "run", "gray-scott", "--size", "500x333", "--steps", 37, *CPU
    assert ranks.json(2, *run, "--threads", 3)["hash"] == twingrid.json(*run)["hash"]


def test_files_are_one_processs_and_a_run_goes_on_with_any_number_of_ranks(ranks, twingrid):
    np.save(twingrid.folder / "in.npy", np.random.default_rng(1).random((23, 24), np.float32))
    kinds = {"--save": "u={}.npy", "--checkpoint": "{}.npz", "--stats": "{}.csv", "--image": "{}.png"}

    def run(name):
        files = [word for option, path in kinds.items() for word in (option, path.format(name))]
        return *HEAT, "--load", "u=in.npy", "--steps", 7, *files
    twingrid(*run("one"))
    ranks.json(4, *run("four"))
    for path in twingrid.folder.glob("one.*"):
        assert path.read_bytes() == path.with_stem("four").read_bytes(), path
    further = "run", "--resume", "four.npz", "--steps", 5, *CPU
    assert ranks.json(3, *further)["hash"] == twingrid.json(*further)["hash"]


@pytest.mark.parametrize("rule, words", [
    ("pass p { u' = at(u, x, height - 1 - y) }", "m.tg:3: 'p' reads a cell that lies beyond"),
    ("every 9 { pass p { u' = sample(u, vec2(u, y + (x == 17 ? 8.5 : 0))) } }", "m.tg:3: 'p' reads a cell"),
    ("record r = at(u, 0, 10) / at(u, 0, 30)", "m.tg:3: 'record' makes one value"),
    ("pass p { u' = at(u, x, y < 0 ? 0 : y + 3 * step) }", "m.tg:3: after 3 steps, 'p' reads a cell"),
    ("pass p { u' = u < 0 ? at(u, x, 10) : u - 10 }", "m.tg:3: after 3 steps, 'p' reads a cell"),
    ("pass p { deposit(u, vec2(y, x), 1) }", "m.tg:3: 'p' deposits"),
    ("pass p { u' = convolve(u, 200, 1) }", "m.tg:3: 'p' has a convolve()")],
    ids=["far", "one-column", "record", "by-step", "by-value", "deposit", "transform"])
def test_what_needs_the_whole_grid_is_refused_once_with_its_line(ranks, twingrid, rule, words):
    result = ranks.json(2, *write(twingrid, f"grid 40 x 40\nfield u = y\n{rule}"), status=2)
    assert words in result["error"] and ranks.errors.count(words) == 1


def test_rank_0_gathers_no_field_above_the_limit(ranks, twingrid):
    small = "--gather-limit", 500, "--steps", 3
    values = np.random.default_rng(1).random((23, 24))
    np.save(twingrid.folder / "f4.npy", values.astype(np.float32))
    np.save(twingrid.folder / "f8.npy", values)
    for words in ("--save", "u=u.csv"), ("--image", "u.png"), ("--load", "u=f8.npy"):
        refusal = ranks.json(2, *HEAT, *small, *words, "--checkpoint", "c.npz", status=2)["error"]
        assert "552 cells to rank 0" in refusal and not (twingrid.folder / "c.npz").exists()
    ranks.json(2, *HEAT, *small, "--load", "u=f4.npy", "--save", "u=u.npy", "--checkpoint", "c.npz")
    ranks.json(2, "run", "--resume", "c.npz", *CPU, *small, "--checkpoint", "two.npz")
    twingrid(*HEAT, "--load", "u=f4.npy", "--steps", 6, "--checkpoint", "one.npz")
    assert (twingrid.folder / "one.npz").read_bytes() == (twingrid.folder / "two.npz").read_bytes()
    run = write(twingrid, "grid 8 x 9\nfield u = 0\npass p { u' = u + 1 / (y + step - 10) }")
    assert "by step 3: 'u' is inf at x 0, y 8" in ranks.json(2, *run, "--gather-limit", 9, status=1)["error"]


def test_a_failure_on_one_rank_ends_them_all(ranks):
    run = ranks.path, "run", "heat", "--backend"
    ranks.launch("-n", 1, *run, "cpu", ":", "-n", 1, *run, "fragment", "--device", "none such", status=3)
    assert ranks.errors.count("rank 1: no device matches") == 1


def test_a_nan_is_found_where_one_process_finds_it(ranks, twingrid):
    run = write(twingrid, "grid 8 x 9\nfield u = 0\npass p { u' = 1 / (y + step - 10) + u[0, 1] }")
    assert ranks.json(3, *run, status=1)["first_mismatch"] == twingrid.json(*run, status=1)["first_mismatch"]


def test_sigterm_to_every_rank_writes_a_checkpoint(ranks, twingrid):
    run = *HEAT, "--steps", 10**12, "--checkpoint", "c.npz", "--stats", "s.csv", "--stats-every", 10**12
    with ranks.start("-n", 2, "sh", "-c", 'echo $$ >> pids; exec "$@"', "sh", ranks.path, *run) as job:
        while job.poll() is None and not (twingrid.folder / "s.csv").exists():
            time.sleep(0.01)
        for pid in (twingrid.folder / "pids").read_text().split():
            os.kill(int(pid), signal.SIGTERM)
        job.communicate()
    steps = int(np.load(twingrid.folder / "c.npz")["run/step"])
    resumed = twingrid.json("run", "--resume", "c.npz", "--steps", 0, *CPU)
    assert resumed["hash"] == twingrid.json(*HEAT, "--steps", steps)["hash"]


def test_a_scan_shares_its_runs(ranks, twingrid):
    scan = "scan", "gray-scott", "--size", "16x16", "--steps", 20, "--sweep", "feed=0..0.1:5", *CPU
    alone = twingrid.json(*scan, "--image", "one.png")
    assert ranks.json(3, *scan, "--image", "three.png")["points"] == alone["points"]
    assert (twingrid.folder / "one.png").read_bytes() == (twingrid.folder / "three.png").read_bytes()


def test_bench_times_an_exchange(ranks):
    ranks.json(2, "bench", "gray-scott", "--size", "24x16", *CPU, "--steps", 4, "--samples", 1)
    assert "for 384 bytes" in ranks.errors  # a row of two fields, on each side
