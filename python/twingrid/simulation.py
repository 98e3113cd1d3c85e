"""Running a model."""
from __future__ import annotations

import ctypes
import json
import os
import tempfile
import threading
import time
import warnings
import weakref
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import (BACKENDS, ABI, CDeviceDesc, CLoad, CRaster, CSetting, CShader, CSimDesc,
                       CVerifierDesc, CViewDesc, CWarning, InputError, NumericalWarning, PathLike, StateError,
                       call, choose, lib, text, whole)
from .animation import Animation
from .model import Model
from .picture import Picture
from .raster import SIDES, Field, NoData, Source, as_field, open_raster

Value = Union[float, str]  # a number, or one of a parameter's choices
Shaders = Mapping[str, "PathLike | None"]  # a str is the source itself; None is for `resume`

_SLICE_SECONDS = 0.1
_LARGEST_INT = 2**31 - 1


@dataclass(frozen=True)
class Report:
    """What a check found. It is true if the check passed. `details` is the command line's JSON."""

    passed: bool
    message: str
    details: dict[str, Any]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


def _in_slices(steps: float, advance: Callable[[int], object], batch: int = 1) -> int:
    """Returns to Python often enough for it to see Ctrl-C, and always between two steps.

    `advance` raises StopIteration to end early. `batch` is the first slice, and the result is a good one
    for next time.
    """
    remaining = whole(steps, "steps", 0, 2**63)
    while remaining > batch:
        start = time.monotonic()
        advance(batch)
        remaining -= batch
        elapsed = max(time.monotonic() - start, 1e-6)
        # Never fewer than before: where a fixed cost fills the slice, smaller ones would only repeat it.
        batch = max(batch if elapsed < 10 * _SLICE_SECONDS else 1,
                    min(8 * batch, int(batch * _SLICE_SECONDS / elapsed)))
    advance(remaining)
    return batch


def _number(model: Model, name: str, value: Value) -> float:
    if not isinstance(value, str):
        return float(value)
    choices = tuple(model._declaration("parameters", name).get("choices") or ())
    if not choices:
        raise InputError(f"{name!r} is not a parameter with choices, so it cannot be {value!r}")
    return choose(value, f"choice of {name}", choices)


def _pair(values: Any, what: str) -> tuple[Any, Any]:
    if np.shape(values) != (2,):
        raise InputError(f"{what} must be two numbers, not {values!r}")
    return values[0], values[1]


def _sides(size: tuple[int, int], most: int) -> tuple[int, int]:
    width, height = _pair(size, "the size")
    return whole(width, "a side", 1, most), whole(height, "a side", 1, most)


def _two_or_three(values: Any, what: str) -> tuple[Any, ...]:
    if np.shape(values) not in ((2,), (3,)):
        raise InputError(f"{what} must be two numbers, or three in a volume, not {values!r}")
    return tuple(values)


def _measured(measure: Callable[..., object]) -> tuple[int, ...]:
    """Calls a function that gives a width, a height and a depth, which is 0 for a flat grid."""
    sides = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    measure(*sides)
    return tuple(side.value for side in sides if side.value)


def _parts(model: Model, load: Mapping[str, Source]) -> Iterator[tuple[str, Source, str | None]]:
    """Each field to load, and its channel. A picture fills a vector with its red, green, blue and alpha."""
    for name, source in load.items():
        is_vector = isinstance(source, (str, os.PathLike)) and f"{name}.x" in model.fields
        if not is_vector:
            yield name, source, None
        for part, channel in zip("xyzw", ("red", "green", "blue", "alpha")):
            if is_vector and f"{name}.{part}" in model.fields:
                yield f"{name}.{part}", source, channel


def _is_mesh(source: Source) -> bool:
    return isinstance(source, (str, os.PathLike)) and Path(source).suffix.lower() in (".stl", ".obj")


def _add_shaders(desc: CSimDesc, shaders: Shaders, y_up: bool) -> None:
    own = [CShader(text(name), Path(source).read_bytes(), text(source), y_up)
           if isinstance(source, os.PathLike)
           else CShader(text(name), None if source is None else text(source), text(name), y_up)
           for name, source in shaders.items()]
    desc.shaders, desc.shader_count = (CShader * len(own))(*own), len(own)


def _release(handle: int, device: int | None, model: Model) -> None:
    """Takes the model only to keep it alive until now."""
    lib.tg_sim_destroy(handle)
    lib.tg_device_destroy(device)


class Parameters(Mapping[str, float]):
    """A simulation's parameters. Assigning one applies to the steps to come."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def __getitem__(self, name: str) -> float:
        if name not in self._simulation.model.params:
            raise KeyError(name)
        value = ctypes.c_float()
        self._simulation._call(lib.tg_sim_get, text(name), value)
        return value.value

    def __setitem__(self, name: str, value: Value) -> None:
        self._simulation._call(lib.tg_sim_set, text(name), _number(self._simulation.model, name, value))

    def update(self, values: Mapping[str, Value] | None = None, **more: Value) -> None:
        for name, value in {**(values or {}), **more}.items():
            self[name] = value

    def __iter__(self) -> Iterator[str]:
        return iter(self._simulation.model.params)

    def __len__(self) -> int:
        return len(self._simulation.model.params)

    def __repr__(self) -> str:
        return repr(dict(self))


class Simulation:
    """A model's state on one back end. `sim[name]` reads or replaces a field.

    `size` is (width, height), as on the command line; a field's shape is (height, width), as in NumPy.
    In a volume they are (width, height, depth) and (depth, height, width).
    `load` maps fields to files or arrays that stand in for their initial values, and `shaders` maps passes
    to GLSL that runs in their place, as text or a Path; with `y_up`, it counts rows from the bottom.
    `device` is a GPU's index or a part of its name.
    """

    # So that sim.feed = 0.04 is an error, rather than a new attribute that changes nothing.
    __slots__ = ("model", "_lock", "_handle", "_finalizer", "_device_choice", "_may_move", "__weakref__")

    def __init__(self, model: Model | PathLike, *, size: tuple[int, ...] | None = None,
                 preset: str | None = None, params: Mapping[str, Value] | None = None, seed: int = 0,
                 load: Mapping[str, Source] | None = None, encoding: str = "auto",
                 height_unit: str | None = None, map_unit: str | None = None, no_data: NoData = None,
                 shaders: Shaders | None = None, y_up: bool = False, backend: str = "auto",
                 device: int | str | None = None, threads: int = 0, cpu_code: str = "auto") -> None:
        self.model = model if isinstance(model, Model) else Model(model)
        self._lock = threading.RLock()
        desc = self._describe(preset, params or {}, backend, threads, cpu_code)
        _add_shaders(desc, shaders or {}, y_up)
        desc.seed = whole(seed, "the seed", 0, 2**32 - 1)
        if size is not None:
            for member, side in zip(SIDES, _two_or_three(size, "the size")):
                setattr(desc, member, whole(side, "a side", 1, _LARGEST_INT))
        given = {*(params or {}), *(load or {}), *(f"{name}.x" for name in load or {})}
        for warning in self.model.description["warnings"]:
            if warning.get("unless") and warning["unless"] not in given:
                warnings.warn(warning["message"], SyntaxWarning)
        with ExitStack() as rasters:
            loads = []
            # Meshes come last, since they take their size from the grid, which the other loads may give.
            for name, source, channel in sorted(_parts(self.model, load or {}), key=lambda i: _is_mesh(i[1])):
                field = self.model._declaration("fields", name)
                elevation = field.get("use") == "elevation"
                volume = "depth" in self.model._declaration("grids", field.get("grid", ""))
                settled = (height_unit, map_unit, no_data) if elevation else (None, None, None)
                grid = _measured(lambda *sides: call(lib.tg_sim_plan_size_sized, desc, text(name), *sides,
                                                     ABI)) if _is_mesh(source) else ()
                opened = open_raster(source, elevation, encoding, *settled, name, volume, grid, channel)
                loads.append(CLoad(text(name), ctypes.pointer(rasters.enter_context(opened))))
                desc.loads, desc.load_count = (CLoad * len(loads))(*loads), len(loads)
            self._create(desc, device, lambda: call(lib.tg_sim_create_sized, desc, ABI))

    @classmethod
    def resume(cls, path: PathLike, *, preset: str | None = None, params: Mapping[str, Value] | None = None,
               shaders: Shaders | None = None, y_up: bool = False, backend: str = "auto",
               device: int | str | None = None, threads: int = 0, cpu_code: str = "auto") -> Simulation:
        """Goes on from a checkpoint, with the model and any shaders that it holds.

        A shader given here replaces the stored one, and None brings back the model's own pass.
        """
        self = cls.__new__(cls)
        self._lock = threading.RLock()
        self.model = Model._from_handle(call(lib.tg_checkpoint_model, text(path)))
        desc = self._describe(preset, params or {}, backend, threads, cpu_code)
        _add_shaders(desc, shaders or {}, y_up)
        self._create(desc, device, lambda: call(lib.tg_checkpoint_resume_sized, text(path), desc, ABI))
        return self

    def _describe(self, preset: str | None, params: Mapping[str, Value], backend: str,
                  threads: int, cpu_code: str) -> CSimDesc:
        settings = [CSetting(text(name), _number(self.model, name, value)) for name, value in params.items()]
        return CSimDesc(model=self.model._handle, preset=None if preset is None else text(preset),
                        settings=(CSetting * len(settings))(*settings), setting_count=len(settings),
                        backend=choose(backend, "back end", BACKENDS),
                        cpu_code=choose(cpu_code, "kind of code", ("auto", "interpreter", "native")),
                        threads=whole(threads, "threads", 0, _LARGEST_INT))

    def _create(self, desc: CSimDesc, device: int | str | None, create: Callable[[], Any]) -> None:
        if device is not None:
            desc.device = call(lib.tg_device_create_sized, CDeviceDesc(choice=text(str(device))), ABI)
        try:
            self._handle = create()
        except Exception:
            lib.tg_device_destroy(desc.device)
            raise
        self._device_choice, self._may_move = device, desc.backend == BACKENDS.index("auto")
        self._finalizer = weakref.finalize(self, _release, self._handle, desc.device, self.model)
        self._finalizer.atexit = False  # another thread may still be stepping

    @contextmanager
    def _open(self) -> Iterator[int]:
        with self._lock:
            if not self._finalizer.alive:
                raise InputError("the simulation is closed")
            yield self._handle

    def _call(self, function: Any, *arguments: Any) -> Any:
        with self._open() as handle:
            return call(function, handle, *arguments)

    def _ask(self, function: Any) -> Any:
        with self._open() as handle:
            return function(handle)

    def close(self) -> None:
        """Frees the state now, rather than when the object is collected."""
        with self._lock:
            self._finalizer()

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a Simulation cannot be copied or pickled; save a checkpoint")

    def step(self, steps: float = 1) -> Simulation:
        """Runs steps, and returns the simulation. Raises StateError if the state stops being finite.

        Issues a NumericalWarning if the time step is too long, or updates round away. After Ctrl-C it stands
        at a whole step, and can go on.
        """
        _in_slices(steps, lambda count: self._call(lib.tg_sim_step, count) and self._call(lib.tg_sim_check))
        return self._warn()

    def until(self, time: float) -> Simulation:
        """As `step`, until the model's time is `time`. The last step is cut short if it must be."""
        def advance(count: int) -> None:
            arrived = ctypes.c_bool()
            self._call(lib.tg_sim_step_towards, time, count, arrived)
            self._call(lib.tg_sim_check)
            if arrived:
                raise StopIteration

        with suppress(StopIteration):
            _in_slices(2**63, advance)
        return self._warn()

    def _warn(self) -> Simulation:
        warning = self._look(lib.tg_sim_monitor)
        if warning:
            warnings.warn(warning, stacklevel=3)
        return self

    def diagnose(self) -> NumericalWarning | None:
        """Looks now for what `step` warns of from time to time, and returns it."""
        return self._look(lib.tg_sim_diagnose)

    def _look(self, function: Any) -> NumericalWarning | None:
        found = CWarning()
        self._call(function, found)
        if not found.kind:
            return None
        warning = NumericalWarning(found.message.decode(errors="replace"))
        warning.kind, warning.field = found.kind.decode(), found.field.decode()
        warning.line, warning.timestep = found.line, found.timestep or None
        return warning

    def compare(self, steps: int, *, tolerance: float = 0, lock_step: bool = False) -> Report:
        """Runs steps beside the CPU reference, and stops at the first cell that differs.

        The report is also false, with no verdict, if a shader's pass never ran.
        """
        if self.backend == "cpu" and not self._may_move:
            raise InputError("this simulation runs on the CPU, so there is nothing to compare it with")
        if self.backend == "cpu":
            self._move_to_gpu()
        return self._verify(steps, CVerifierDesc(tolerance=tolerance, lock_step=lock_step))

    def _move_to_gpu(self) -> None:
        """`auto` prefers the CPU to a software renderer, which can still be compared."""
        with self._lock, tempfile.TemporaryDirectory() as folder:
            path, release_old = os.path.join(folder, "run.npz"), self._finalizer
            self.checkpoint(path)
            desc = self._describe(None, {}, "fragment", 0, "auto")
            self._create(desc, self._device_choice,
                         lambda: call(lib.tg_checkpoint_resume_sized, text(path), desc, ABI))
            release_old()

    def check(self, steps: int = 0) -> Report:
        """Runs steps, and stops at the first NaN, infinity or broken invariant."""
        return self._verify(steps, CVerifierDesc(alone=True))

    def find_faults(self, steps: int) -> Report:
        """`twingrid check`, on a copy: the undefined results that reach the state in the next steps."""
        return self._inspect(lib.tg_sim_find_faults, whole(steps, "steps", 0, 2**63))

    def trace(self, x: int, y: int, z: int = 0) -> Report:
        """`twingrid trace`, on a copy: every statement's values for one cell in the next step."""
        cell = [whole(value, name, 0, _LARGEST_INT) for name, value in zip("xyz", (x, y, z))]
        return self._inspect(lib.tg_sim_trace, *cell)

    def try_phone(self, steps: int, precision: str, *, tolerance: float = 0) -> Report:
        """`twingrid check --phone`, on copies: where a run with fewer bits parts from this one."""
        return self._inspect(lib.tg_sim_try_phone, whole(steps, "steps", 0, 2**63), text(precision),
                             tolerance)

    def _inspect(self, function: Any, *arguments: Any) -> Report:
        details = json.loads(self._call(function, *arguments))
        return Report(details.get("verdict") != "fail", details.pop("text").rstrip(), details)

    def _verify(self, steps: int, desc: CVerifierDesc) -> Report:
        with self._open() as handle:
            verifier = call(lib.tg_verifier_create_sized, handle, desc, ABI)
            try:
                _in_slices(steps, lambda count: call(lib.tg_verifier_step, verifier, count))
                passed, message = True, f"passed through step {self.steps}"
            except StateError as failure:
                passed, message = False, str(failure)
            finally:
                details = lib.tg_verifier_json(verifier)
                lib.tg_verifier_destroy(verifier)
        if details is None:
            raise MemoryError("out of memory")
        result = json.loads(details)
        if "unchecked" in result:
            passed, message = False, result["unchecked"]
        elif passed and "coverage" in result:
            message += "; " + result["coverage"]["text"]
        return Report(passed, message, result)

    def reset(self, seed: int | None = None) -> None:
        """Returns to step 0, keeping the parameters and anything loaded."""
        self._call(lib.tg_sim_reset, self.seed if seed is None else whole(seed, "the seed", 0, 2**32 - 1))

    def apply_preset(self, name: str) -> None:
        self._call(lib.tg_sim_preset, text(name))

    def brush(self, name: str, start: tuple[float, ...], end: tuple[float, ...] | None = None) -> None:
        """Applies one of the model's brushes at (x, y) or, in a volume, (x, y, z); or along a stroke."""
        points = [_two_or_three(point, "a point") for point in (start, start if end is None else end)]
        if any(len(point) != len(self.size) for point in points):
            raise InputError(f"a point on this grid must be {('two', 'three')[len(self.size) - 2]} numbers")
        self._call(lib.tg_sim_brush_3d, text(name), *((ctypes.c_float * 3)(*point) for point in points))

    def _size(self, field: bytes | None) -> tuple[int, ...]:
        return _measured(lambda *sides: self._call(lib.tg_sim_size_3d, field, *sides))

    def __getitem__(self, name: str) -> Field:
        field = np.empty(self._size(text(name))[::-1], np.float32)
        self._call(lib.tg_sim_read, text(name), field.ctypes.data, field.size)
        field.flags.writeable = False  # sim["h"][0, 0] = 1 would change only a copy
        return field

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        shape = self._size(text(name))[::-1]
        field = as_field(np.full(shape, values) if np.ndim(values) == 0 else values)
        if field.shape != shape:
            raise InputError(f"field {name!r} has shape {shape}, not {field.shape}")
        self._call(lib.tg_sim_write, text(name), field.ctypes.data, field.size)

    def __iter__(self) -> Iterator[str]:
        return iter(self.model.fields)

    def save(self, name: str, path: PathLike) -> None:
        """Writes a field as .npy, .csv, .png, .tif or .vti."""
        raster = CRaster()
        self._call(lib.tg_sim_raster_sized, text(name), raster, ABI)
        try:
            call(lib.tg_raster_write_sized, text(path), raster, text(name), ABI)
        finally:
            lib.tg_raster_free_sized(raster, ABI)

    def save_surface(self, name: str, path: PathLike, level: float | None = None) -> None:
        """Writes the surface round the cells above `level`, or above mid-range, as .stl or .obj."""
        self._call(lib.tg_sim_save_surface, text(name), np.nan if level is None else level, text(path))

    def checkpoint(self, path: PathLike) -> None:
        """Writes the whole run, for `resume` or `twingrid run --resume`."""
        self._call(lib.tg_checkpoint_save, text(path))

    def render(self, view: str | None = None, *, size: tuple[int, int] | None = None,
               colours: str | None = None, limits: tuple[float, float] | None = None,
               figure: bool = False, lettering: float = 1) -> Picture:
        """Draws one of the model's views, or a field. `limits` are the values at the colour map's ends.

        `figure` adds a title, the time, axes and a colour bar, and `lettering` scales their text.
        """
        with self._viewing(view, size, colours, limits, figure, lettering) as draw:
            return draw(0)

    def play(self, steps: int, view: str | None = None, *, frames: int = 50, rate: float = 25,
             size: tuple[int, int] | None = None, colours: str | None = None,
             limits: tuple[float, float] | None = None, figure: bool = False,
             lettering: float = 1) -> Animation:
        """Takes `steps` steps, and gives `frames` pictures of them, from now to the end, as `render` does."""
        steps, frames = whole(steps, "steps", 0, 2**53), whole(frames, "frames", 2, 10_000)

        def pictures() -> Iterator[Picture]:
            start = self.steps
            with self._viewing(view, size, colours, limits, figure, lettering) as draw:
                for frame in range(frames):
                    self.step(start + steps * frame // (frames - 1) - self.steps)
                    yield draw(1 / rate)
        return Animation(pictures(), rate)

    @contextmanager
    def _viewing(self, view: str | None, size: tuple[int, int] | None, colours: str | None,
                 limits: tuple[float, float] | None, figure: bool,
                 lettering: float) -> Iterator[Callable[[float], Picture]]:
        """Gives a function that draws the view, from the seconds since its last picture."""
        low, high = (0, 0) if limits is None else _pair(limits, "the limits")
        with self._open() as handle:
            desc = CViewDesc(handle, text(view) if view else None, text(colours) if colours else None,
                             low, high, figure, lettering)
            drawer = call(lib.tg_view_create_sized, desc, ABI)

            def draw(elapsed: float) -> Picture:
                natural = ctypes.c_int(), ctypes.c_int()
                lib.tg_view_size(drawer, *natural)
                width, height = _sides((natural[0].value, natural[1].value) if size is None else size, 2**20)
                pixels = np.empty((height, width, 4), np.uint8)
                call(lib.tg_view_render, drawer, width, height, elapsed, pixels.ctypes.data)
                return Picture(pixels)
            try:
                yield draw
            finally:
                lib.tg_view_destroy(drawer)

    @property
    def params(self) -> Parameters:
        return Parameters(self)

    @property
    def size(self) -> tuple[int, ...]:
        """The main grid's width, height and, if it is a volume, depth."""
        return self._size(None)

    @property
    def steps(self) -> int:
        return int(self._ask(lib.tg_sim_steps))

    @property
    def time(self) -> float:
        """The sum of the steps so far. The model must have a `timestep`."""
        value = ctypes.c_double()
        self._call(lib.tg_sim_time, value)
        return value.value

    @property
    def records(self) -> dict[str, NDArray[np.float64]]:
        """The samples of each quantity that the model records, with their "time" and "step"."""
        columns, count = {}, ctypes.c_size_t()
        with self._lock:
            for name in ["step", "time"] + [record["name"] for record in self.model.description["records"]]:
                address = self._call(lib.tg_sim_recorded, text(name), count)
                columns[name] = np.array((ctypes.c_double * count.value).from_address(address))
        return columns

    @property
    def seed(self) -> int:
        return int(self._ask(lib.tg_sim_seed))

    @property
    def backend(self) -> str:
        return BACKENDS[int(self._ask(lib.tg_sim_backend))]

    @property
    def native_share(self) -> float:
        """The share of the CPU back end's work so far that native code has done."""
        return float(self._ask(lib.tg_sim_native_share))

    @property
    def device(self) -> str:
        return str(self._ask(lib.tg_sim_device_name), errors="replace")

    @property
    def hash(self) -> str:
        """The state hash, as the command line prints it."""
        value = ctypes.c_uint64()
        self._call(lib.tg_sim_hash, value)
        return f"{value.value:016x}"

    def _repr_png_(self) -> bytes:
        return self.render().png()

    def __repr__(self) -> str:
        if not self._finalizer.alive:
            return "<Simulation, closed>"
        size = " x ".join(map(str, self.size))
        return f"<Simulation {self.model.description['name']!r}, {size}, at step {self.steps}>"
