"""The peers. Each gives several ways to run a rule from a state, and the fastest is the one that counts."""
import ctypes
import os
import platform
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from arrays import Array, Arrays, State
from rules import RULES

HERE = Path(__file__).resolve().parent
BATCH = 80  # steps in a CUDA graph, or in one call of a compiled loop


@dataclass(frozen=True)
class Place:
    build: Path
    scratch: Path
    device: str  # for a GL peer; empty for the best


@dataclass(frozen=True)
class Runner:
    way: str
    granule: int  # steps come in multiples of this
    start: Callable[[], None]  # returns to the first state
    advance: Callable[[int], None]  # and waits for the device
    read: Callable[[], State]


def by_function(way: str, granule: int, first: State, advance: Callable[[State, int], State]) -> Runner:
    held = [first]

    def start() -> None:
        held[0] = first

    def go(steps: int) -> None:
        held[0] = advance(held[0], steps)

    return Runner(way, granule, start, go, lambda: tuple(np.asarray(field) for field in held[0]))


def numpy_runners(rule: str, first: State, place: Place) -> Iterator[Runner]:
    def make(arrays: Arrays) -> Runner:
        def advance(state: State, steps: int) -> State:
            for _ in range(steps):
                state = RULES[rule].step(arrays, state)
            return state

        return by_function("roll" if arrays.rolls else "pad and slice", 1, first, advance)

    return (make(Arrays(np, rolls)) for rolls in RULES[rule].rolls)


def jax_runners(rule: str, first: State, place: Place) -> Iterator[Runner]:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    class Staged(Arrays):
        def keep(self, arrays: Any) -> Any:
            return jax.lax.optimization_barrier(arrays)

        def repeat(self, count: int, body: Callable[[Array], Array], z: Array) -> Array:
            return super().repeat(count, lambda value: self.keep(body(value)), z)

    class Free(Arrays):
        def repeat(self, count: int, body: Callable[[Array], Array], z: Array) -> Array:
            return jax.lax.fori_loop(0, count, lambda _, value: body(value), z, unroll=2)

    def make(arrays: Arrays, unroll: int) -> Runner:
        def body(state: State) -> State:
            for _ in range(unroll):
                state = arrays.keep(RULES[rule].step(arrays, state))
            return state

        # A count known at compile time spares XLA from reading the loop's condition back each time round.
        loop = jax.jit(lambda state: jax.lax.fori_loop(0, BATCH // unroll, lambda _, s: body(s), state))

        def advance(state: State, steps: int) -> State:
            for _ in range(steps // BATCH):
                state = loop(state)
            return tuple(jax.block_until_ready(state))

        way = f"{'roll' if arrays.rolls else 'pad'}, unrolled {unroll} times, {type(arrays).__name__.lower()}"
        return by_function(way, BATCH, on_device, advance)

    if jax.default_backend() != "gpu":
        raise ImportError("JAX has no GPU here")
    on_device = tuple(jax.numpy.asarray(field) for field in first)
    for rolls in RULES[rule].rolls:
        yield make(Free(jax.numpy, rolls), 2)
        yield make(Staged(jax.numpy, rolls), RULES[rule].unroll)


def torch_runners(rule: str, first: State, place: Place) -> Iterator[Runner]:
    import torch

    class Tensors(Arrays):
        def pad(self, z: Array, edges: str) -> Array:
            mode = {"clamp": "replicate", "zero": "constant"}[edges]
            return torch.nn.functional.pad(z[None], (1, 1, 1, 1), mode)[0]

        def cells(self, z: Array) -> tuple[Array, Array]:
            height, width = z.shape
            x, y = torch.arange(width, device=z.device), torch.arange(height, device=z.device)
            return x[None, :], y[:, None]

    def make(unroll: int) -> Runner:
        def body(state: State) -> State:
            for _ in range(unroll):
                state = step(arrays, state)
            return state

        compiled = torch.compile(body, dynamic=False, fullgraph=True)
        compiled(compiled(held))
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            state = held
            for _ in range(BATCH // unroll):
                state = compiled(state)
            for old, new in zip(held, state):
                old.copy_(new)

        def advance(steps: int) -> None:
            for _ in range(steps // BATCH):
                graph.replay()
            torch.cuda.synchronize()

        return Runner(f"{unroll} steps a call, CUDA graph", BATCH, start, advance,
                      lambda: tuple(field.cpu().numpy() for field in held))

    def start() -> None:
        for field, values in zip(held, on_device):
            field.copy_(values)

    if not torch.cuda.is_available():
        raise ImportError("PyTorch has no GPU here")
    torch._dynamo.config.recompile_limit = 64
    step, arrays = RULES[rule].step, Tensors(torch, rolls=True)
    on_device = tuple(torch.from_numpy(field).cuda() for field in first)
    held = tuple(field.clone() for field in on_device)
    return (make(unroll) for unroll in (1, 2)[:RULES[rule].unroll])


def islands(side: int) -> Array:
    y, x = (np.mgrid[:side, :side] + 0.5) / side
    return np.any([(x - a) ** 2 + (y - b) ** 2 < radius ** 2
                   for a, b, radius in ((0.62, 0.26, 0.05), (0.6, 0.62, 0.08), (0.24, 0.68, 0.035))], axis=0)


def loop_runners(rule: str, first: State, place: Place) -> Iterator[Runner]:
    side, count = len(first[0]), len(first)
    planes = np.zeros((4 if rule == "gray-scott" else 13, side + 2, side + 2), np.float32)
    if rule == "shallow-water":
        planes[count] = np.pad(islands(side), 1, "edge")

    def start() -> None:
        planes[:count, 1:-1, 1:-1] = first

    def make(extra: str) -> Runner:
        path = place.scratch / f"loop-{rule}{extra}.so"
        flags = f"-O3 -march=native -ffp-contract=off -fno-trapping-math {extra}".split()
        if not path.exists():
            subprocess.run([os.environ.get("CC", "cc"), *flags, "-fopenmp", "-shared", "-fPIC",
                            HERE / "loop.c", "-o", path], check=True)
        function = getattr(ctypes.CDLL(str(path)), f"{rule.replace('-', '_')}_steps")

        def advance(steps: int) -> None:
            function(ctypes.c_void_p(planes.ctypes.data), side, steps)

        return Runner(f"{' '.join(flags)}, OpenMP", 2, start, advance,
                      lambda: tuple(planes[:count, 1:-1, 1:-1]))

    yield make("")
    if platform.machine() == "x86_64":  # left to itself, GCC does not use AVX-512's whole width
        yield make("-mprefer-vector-width=512")


def plain_pass_runners(rule: str, first: State, place: Place) -> Iterator[Runner]:
    library = ctypes.CDLL(str(place.build / "twingrid-plain-pass.so"))
    side = len(first[0])
    texels = np.zeros((side, side, 4), np.float32)
    address = ctypes.c_void_p(texels.ctypes.data)

    def call(name: str, *arguments: Any) -> None:
        function = getattr(library, f"plain_pass_{name}")
        function.restype = ctypes.c_bool
        if not function(*arguments):
            raise RuntimeError(f"the plain pass failed to {name}")

    def start() -> None:
        texels[..., 0], texels[..., 1] = first
        call("load", side, address)

    def read() -> State:
        call("run", 0, side, address)
        return texels[..., 0], texels[..., 1]

    call("open", place.device.encode() or None, (HERE / "plain_pass.frag").read_bytes())
    yield Runner("RGBA32F", 2, start, lambda steps: call("run", steps, 1, address), read)
