"""What tools/peers measures."""
import argparse
import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import report
import solvers
from rules import RULES
from runners import BATCH, HERE
from worker import timing

ROOT = HERE.parent.parent
TSX = ROOT / "web" / "node_modules" / ".bin" / "tsx"
SOFTWARE = "llvmpipe"
Record = dict[str, Any]


@dataclass(frozen=True)
class Race:
    suite: str
    rule: str
    side: int
    backend: str
    peers: tuple[str, ...]
    target: float = 0  # twingrid's rate over the best peer's
    device: str = ""


CUBES = ("heat-3d", "gray-scott-cube", "sound", "d3q19")  # each is a model in this folder


def axes(rule: str) -> int:
    return 3 if rule in CUBES else 2


GPU_PEERS = ("JAX", "torch.compile", "CUDA")
RACES = [
    *(Race("gpu", rule, side, "compute", GPU_PEERS, target)
      for rule in ("gray-scott", "wave", "fitzhugh-nagumo")
      for side, target in ((256, 5 if rule == "gray-scott" else 4), (1024, 2), (4096, 3), (8192, 3))),
    Race("gpu", "smoke", 1024, "compute", ("JAX",), 2.5),
    Race("gpu", "water", 4096, "compute", ("JAX",), 2.5),
    Race("gpu", "gray-scott", 1024, "fragment", ("plain pass",), 2),
    *(Race("gpu", "gray-scott", side, "compute", ("blocked CUDA",), 1) for side in (2048, 4096, 8192)),
    *(Race("gpu", rule, 4096, "compute", ("JAX", "torch.compile"), 3)
      for rule in ("swift-hohenberg", "schrodinger", "shallow-water", "dendrite")),
    *(Race("gpu", rule, 512, "compute", GPU_PEERS, target)
      for rule, target in (("heat-3d", 1.5), ("gray-scott-cube", 1.5), ("sound", 1.1))),
    Race("gpu", "d3q19", 256, "compute", ()),
    Race("gpu", "gray-scott", 16384, "compute", ()),
    *(Race("cpu", rule, side, "cpu", ("C loop",), target)
      for rule in ("gray-scott", "shallow-water") for side, target in ((256, 1), (2048, 1.5))),
    Race("cpu", "gray-scott", 2048, "cpu", ("NumPy",), 8),
    Race("mesa", "gray-scott", 1024, "fragment", ("plain pass",), 0.8, SOFTWARE),
    Race("mesa", "gray-scott", 1024, "compute", ("plain pass",), 0, SOFTWARE),
]


# Shipped models with changes. The water is rain without its `every` blocks, and already on the ground.
VARIANTS = {
    "water": ("rain", {r"^every [^\n]*\{\n.*?^\}\n": "", r"^field depth = 0\b": "field depth = 0.05",
                       r"^param drainage = on": "param drainage = off"}),
    "dendrite": ("dendrite", {r"0\.04 \* \(random": "0 * (random"}),
}


def variant(model: str, changes: dict[str, str]) -> str:
    source = (ROOT / "models" / f"{model}.tg").read_text()
    for pattern, replacement in changes.items():
        source, count = re.subn(pattern, replacement, source, flags=re.MULTILINE | re.DOTALL)
        if not count:
            sys.exit(f"models/{model}.tg no longer matches {pattern}")
    return source


class Twingrid:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build, self.scratch = build, scratch
        self.models = {rule: HERE / f"{rule}.tg" for rule in ("wave", *CUBES)}
        for rule, (model, changes) in VARIANTS.items():
            self.models[rule] = scratch / f"{rule}.tg"
            self.models[rule].write_text(variant(model, changes))

    def __call__(self, command: str, rule: str, side: int, *options: object, **environment: str) -> Record:
        """The program's JSON, with its wall time and its peak memory."""
        words = list(map(str, [self.build / "twingrid", command, self.models.get(rule, rule),
                               *(RULES[rule].options if rule in RULES else ()),
                               "--size", "x".join([str(side)] * axes(rule)), "--json", *options]))
        started = time.perf_counter()
        with subprocess.Popen(words, stdout=subprocess.PIPE, env=os.environ | environment) as child:
            output = child.stdout.read() if child.stdout else b""
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"this failed: {' '.join(words)}")
        wall = time.perf_counter() - started
        return {**json.loads(output), "wall": wall, "peak_bytes": 1024 * usage.ru_maxrss}

    def save_states(self, rule: str, side: int) -> None:
        """Two states BATCH steps apart, from the CPU back end, for the peers to start from and arrive at."""
        for when, steps in (("first", BATCH), ("last", 2 * BATCH)):
            saves = [f"{field}={self.scratch}/{rule}-{when}-{field}.npy" for field in RULES[rule].fields]
            self("run", rule, side, "--backend", "cpu", "--steps", steps,
                 *(word for save in saves for word in ("--save", save)))


class Worker:
    def __init__(self, *arguments: object) -> None:
        self.name = f"{arguments[0]} on {arguments[1]}"
        self.process = subprocess.Popen([sys.executable, "-B", str(HERE / "worker.py"), *map(str, arguments)],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def answer(self, question: object = "") -> Record:
        assert self.process.stdin and self.process.stdout
        if question:
            print(question, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        return dict(json.loads(line)) if line else {"failed": f"{self.name} failed"}


def time_peers(twingrid: Twingrid, races: list[Race], seconds: float) -> dict[tuple[str, str, int], Record]:
    sides: dict[tuple[str, str, str], set[int]] = {}
    for race in races:
        for peer in race.peers:
            sides.setdefault((peer, race.rule, race.device), set()).add(race.side)
    for rule in {rule for _, rule, _ in sides}:
        twingrid.save_states(rule, min(128 if rule in CUBES else 256,
                                       *(race.side for race in races if race.rule == rule)))
    workers = {key: Worker(key[0], key[1], twingrid.build, twingrid.scratch, key[2], seconds, *sides[key])
               for key in sides}
    readiness = {key: worker.answer() for key, worker in workers.items()}
    timed = {}
    for key, worker in workers.items():
        for side in sorted(sides[key]):
            result = readiness[key] | (worker.answer(side) if "difference" in readiness[key] else {})
            print(f"{worker.name}, side {side}: {result}", file=sys.stderr)
            timed[key[0], key[1], side] = result
            if "failed" in result:
                readiness[key] = result
        worker.process.communicate()
    return timed


def run_races(twingrid: Twingrid, races: list[Race], quick: bool) -> list[Record]:
    peers = time_peers(twingrid, races, 0.002 if quick else 0.1)
    rows = []
    for race in races:
        options = ["--backend", race.backend, *(["--device", race.device] if race.device else []),
                   *(["--steps", "4", "--samples", "1"] if quick else [])]
        ours = twingrid("bench", race.rule, race.side, *options)
        print(f"twingrid on {race.rule}, side {race.side}: {ours}", file=sys.stderr)
        rows.append({**asdict(race), "axes": axes(race.rule), "twingrid": ours,
                     "peers": {peer: peers[peer, race.rule, race.side] for peer in race.peers}})
    return rows


def race_in_chromium(twingrid: Twingrid, shrink: int) -> Record:
    race, steps = Race("web", "gray-scott", 1024 // shrink, "fragment", ("plain pass",), 0.8), 48
    command = [TSX, ROOT / "web" / "scripts" / "speed.ts", twingrid.build / "web", race.side, steps]
    timed = json.loads(subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout)
    if not timed["difference"] <= 1e-4:
        sys.exit("in Chromium, the plain pass does not compute twingrid's gray-scott")
    ours, plain = (timing([race.side ** 2 * steps / seconds for seconds in timed[name]])
                   for name in ("twingrid", "plain"))
    ours |= {"cell_steps_per_second": ours.pop("rate"), "device": timed["device"]}
    return {**asdict(race), "twingrid": ours, "peers": {"plain pass": plain}}


def gpu_figures(twingrid: Twingrid, shrink: int) -> dict[str, str]:
    def median_seconds(command: str, backend: str) -> tuple[float, float]:
        runs = [twingrid(command, "gray-scott", 1024 // shrink, "--steps", 1000, "--backend", backend)
                for _ in range(3)]
        return sorted(run["seconds"] for run in runs)[1], sorted(run["wall"] for run in runs)[1]

    checked, alone = median_seconds("--readback-compare", "compute"), median_seconds("run", "cpu")
    side = 4096 // shrink
    lines = "".join(f"gray-scott {side} {side} {method}\n" for method in ("auto", "inexact", "plain"))
    tuned = subprocess.run([twingrid.build / "twingrid-tune"], input=lines, text=True, check=True,
                           stdout=subprocess.PIPE).stdout
    exact, inexact, unfused = map(float, re.findall(r" rate (\S+)", tuned))
    watched = twingrid("run", "gray-scott", side, "--steps", 48000 // shrink, "--backend", "compute")
    return {
        "`--readback-compare` over the CPU back end alone, 1024², 1,000 steps (target: at most 1.5)":
            f"{checked[0] / alone[0]:.2f} in stepping ({checked[0]:.3f} s and {alone[0]:.3f} s); "
            f"{checked[1] / alone[1]:.2f} from launch to exit",
        "Gray-Scott 4096²: exact, with the driver free to fuse and reorder, and one step a dispatch":
            f"{exact:.3g}, {inexact:.3g} and {unfused:.3g}",
        "Gray-Scott 4096² under `twingrid run`, 48,000 steps, with its checks":
            f"{watched['cell_steps_per_second'] / 1e9:.3g}",
    }


def memory_figure(twingrid: Twingrid, side: int, *options: str) -> str:
    def peak(n: int) -> int:  # the lesser of two runs, since the first may be compiling shaders
        return min(int(twingrid("run", "gray-scott", n, "--steps", 25, *options)["peak_bytes"]) for _ in "12")

    small, large = peak(side // 2), peak(side)  # their difference leaves out the program and the driver
    return f"{(large - small) / (16 * (side * side - (side // 2) ** 2)):.2f}"


def cpu_figures(twingrid: Twingrid, shrink: int) -> dict[str, str]:
    return {"Memory over two copies of the state, CPU back end, 4096² (target: at most 1.25)":
            memory_figure(twingrid, 4096 // shrink, "--backend", "cpu")}


def mesa_figures(twingrid: Twingrid, shrink: int) -> dict[str, str]:
    figures = {}
    for rule, side in (("wave", 5), ("gray-scott", 256 // shrink)):
        cold, warm = (statistics.median(twingrid("run", rule, side, "--steps", 1, "--backend", "compute",
                                                 "--device", SOFTWARE,
                                                 MESA_SHADER_CACHE_DISABLE=off)["wall"] for _ in range(3))
                      for off in ("true", "false"))
        figures[f"Launch to exit with one step of {rule}, {side}², compute on Mesa (target: under 0.3 s)"] = \
            f"{warm:.2f} s; {cold:.2f} s with no shader cache"
    for backend in ("compute", "fragment"):
        figures[f"Memory over two copies of the state, {backend} on Mesa, 4096² (target: at most 1.25)"] = \
            memory_figure(twingrid, 4096 // shrink, "--backend", backend, "--device", SOFTWARE)
    return figures


def gpu_solver_figures(twingrid: Twingrid, shrink: int) -> dict[str, str]:
    return solvers.figures(twingrid, twingrid.scratch, True, shrink)


def cpu_solver_figures(twingrid: Twingrid, shrink: int) -> dict[str, str]:
    return solvers.figures(twingrid, twingrid.scratch, False, shrink)


FIGURES = {"gpu": gpu_figures, "gpu-solvers": gpu_solver_figures, "cpu": cpu_figures,
           "cpu-solvers": cpu_solver_figures, "mesa": mesa_figures}
SUITES = (*FIGURES, "web")


def default_suites(twingrid: Twingrid) -> list[str]:
    if twingrid("run", "wave", 5, "--steps", 0)["backend"] != "cpu":
        return ["gpu"]
    if TSX.exists() and (twingrid.build / "web").exists():
        return ["cpu", "mesa", "web"]
    print("leaving out Chromium, which needs tools/web --build first", file=sys.stderr)
    return ["cpu", "mesa"]


def describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    words = f"{model.group(1) if model else platform.machine()}, {os.cpu_count()} cores"
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name,driver_version,clocks.max.sm", "--format=csv,noheader"]
        words += "; " + subprocess.run(query, stdout=subprocess.PIPE, text=True).stdout.strip()
    return words


def measure(twingrid: Twingrid, options: argparse.Namespace) -> Record:
    results: Record = {"version": 1, "machine": describe_machine(), "rows": [], "figures": {}}
    shrink = 32 if options.quick else 1
    for suite in sorted(options.suite or default_suites(twingrid), key=SUITES.index):
        if not suite.startswith("gpu"):
            cores = sorted(os.sched_getaffinity(0))[:options.cores]
            os.sched_setaffinity(0, cores)
            os.environ["LP_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(len(cores))
        races = [replace(race, side=race.side // shrink) for race in RACES if race.suite == suite]
        if options.only:
            races = [race for race in races if {race.rule, *race.peers} & set(options.only)]
            results["rows"] += run_races(twingrid, races, options.quick)
            continue
        results["rows"] += ([race_in_chromium(twingrid, shrink)] if suite == "web" else
                            run_races(twingrid, races, options.quick))
        (options.out / "results.json").write_text(json.dumps(results, indent=1))  # kept, should the rest fail
        if suite in FIGURES:
            results["figures"] |= FIGURES[suite](twingrid, shrink)
    (options.out / "results.json").write_text(json.dumps(results, indent=1))
    return results


def main(description: str) -> None:
    parser = argparse.ArgumentParser(prog="tools/peers", description=description)
    parser.add_argument("--suite", action="append", choices=SUITES,
                        help="repeats; default: gpu if there is one, and otherwise the rest")
    parser.add_argument("--only", action="append", metavar="NAME",
                        choices=sorted({name for race in RACES for name in (race.rule, *race.peers)}),
                        help="repeats; only the races of this rule, or against this peer")
    parser.add_argument("--cores", type=int, default=2, metavar="N",
                        help="for the suites that need no GPU; default: 2")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--out", type=Path, help="where the results go; default: BUILD/peers")
    parser.add_argument("--redraw", type=Path, metavar="RESULTS.json", help="only remake the table and plot")
    parser.add_argument("--quick", action="store_true", help="tiny grids, only to see that it works")
    options = parser.parse_args()
    options.out = options.out or options.build / "peers"
    if options.cores < 1:
        parser.error("--cores must be at least 1")
    needed = "twingrid" if options.suite == ["cpu"] else "twingrid-plain-pass.so"
    if not options.redraw and not (options.build / needed).exists():
        parser.error(f"{options.build} does not hold a build with the tests; tools/test makes one")
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        results = (json.loads(options.redraw.read_text()) if options.redraw else
                   measure(Twingrid(options.build.resolve(), Path(scratch)), options))
    table = report.table(results)
    (options.out / "table.md").write_text(table)
    print(table)
    report.plot(results, options.out / "plot.png")
    sys.exit(any("failed" in peer for row in results["rows"] for peer in row["peers"].values()))
