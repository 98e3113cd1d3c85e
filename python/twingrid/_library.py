"""include/twingrid.h in ctypes, and its errors as exceptions.

tests/python/test_declarations.py has the C compiler check each struct, enum and function here against it.
"""
from __future__ import annotations

import ctypes.util
import os
import sys
from ctypes import (CDLL, POINTER, Structure, byref, c_bool, c_char, c_char_p, c_double, c_float, c_int,
                    c_size_t, c_uint32, c_uint64, c_void_p, sizeof)
from pathlib import Path
from typing import Any, Union

PathLike = Union[str, "os.PathLike[str]"]


class Error(Exception):
    """A failure in the library, with its message. `line` and `column` point into a model, or are 0."""

    line = 0
    column = 0


class StateError(Error):
    """A mismatch, a broken invariant, or a NaN or infinity in the state."""


class InputError(Error, ValueError):
    """A bad argument, model or file."""


class DeviceError(Error):
    """The device cannot do it, or failed."""


class CError(Structure):
    _fields_ = [("status", c_int), ("line", c_int), ("column", c_int), ("length", c_int),
                ("message", c_char * 2048)]


class CWarning(Structure):
    _fields_ = [("kind", c_char_p), ("field", c_char_p), ("line", c_int), ("timestep", c_float),
                ("message", c_char * 512)]


class NumericalWarning(RuntimeWarning):
    """A run's numbers are in doubt. `kind` is "unstable", "rounding" or "non-finite", `line` is the line of
    the model to change, and `timestep` is one that was stable in a trial, or None."""

    kind = ""
    field = ""
    line = 0
    timestep: float | None = None


class CDeviceDesc(Structure):
    _fields_ = [("choice", c_char_p), ("get_proc_address", c_void_p), ("exclusive", c_bool)]


class CRaster(Structure):
    _fields_ = [("width", c_int), ("height", c_int), ("values", c_void_p), ("missing", c_void_p),
                ("cell_width", c_float), ("cell_height", c_float), ("georeference", c_void_p),
                ("georeference_size", c_size_t), ("depth", c_int), ("cell_depth", c_float)]


class CRasterDesc(Structure):
    _fields_ = [("elevation", c_bool), ("encoding", c_int), ("black", c_float), ("white", c_float),
                ("height_unit", c_char_p), ("map_unit", c_char_p), ("no_data", c_char_p),
                ("warning", POINTER(CError)), ("field", c_char_p), ("volume", c_int), ("width", c_int),
                ("height", c_int), ("depth", c_int), ("channel", c_char_p)]


class CSetting(Structure):
    _fields_ = [("name", c_char_p), ("value", c_float)]


class CLoad(Structure):
    _fields_ = [("field", c_char_p), ("raster", POINTER(CRaster))]


class CShader(Structure):
    _fields_ = [("pass", c_char_p), ("source", c_char_p), ("name", c_char_p), ("y_up", c_bool)]


class CSimDesc(Structure):
    _fields_ = [("model", c_void_p), ("width", c_int), ("height", c_int), ("preset", c_char_p),
                ("settings", POINTER(CSetting)), ("setting_count", c_int), ("loads", POINTER(CLoad)),
                ("load_count", c_int), ("shaders", POINTER(CShader)), ("shader_count", c_int),
                ("seed", c_uint32), ("backend", c_int), ("device", c_void_p), ("threads", c_int),
                ("reverse", c_bool), ("interrupted", c_void_p), ("context", c_void_p), ("depth", c_int),
                ("cpu_code", c_int)]


class CViewDesc(Structure):
    _fields_ = [("sim", c_void_p), ("name", c_char_p), ("colours", c_char_p), ("low", c_float),
                ("high", c_float), ("figure", c_int), ("lettering", c_float)]


class CVerifierDesc(Structure):
    _fields_ = [("tolerance", c_float), ("lock_step", c_bool), ("alone", c_bool), ("check_every", c_int)]


class CAbi(Structure):
    _fields_ = [("device_desc", c_size_t), ("raster", c_size_t), ("raster_desc", c_size_t),
                ("sim_desc", c_size_t), ("statistics", c_size_t), ("view_desc", c_size_t),
                ("verifier_desc", c_size_t)]


# The last argument of each *_sized function, before any error. With it, this module can use a newer library.
ABI = CAbi(device_desc=sizeof(CDeviceDesc), raster=sizeof(CRaster), raster_desc=sizeof(CRasterDesc),
           sim_desc=sizeof(CSimDesc), view_desc=sizeof(CViewDesc), verifier_desc=sizeof(CVerifierDesc))

# The words for each enum's values, from 0.
STATUSES = ("ok", "state", "input", "device", "memory", "interrupted")
BACKENDS = ("auto", "cpu", "fragment", "compute")
ENCODINGS = ("auto", "terrarium", "terrain-rgb", "grey")

_ABI = POINTER(CAbi)
_HANDLE, _TEXT, _ERROR, _INT_OUT = c_void_p, c_char_p, POINTER(CError), POINTER(c_int)

# Each function's result, then its arguments.
_SIGNATURES: dict[str, list[Any]] = {
    "tg_version": [_TEXT],
    "tg_model_compile": [_HANDLE, _TEXT, c_size_t, _TEXT, _ERROR],
    "tg_model_open_shader": [_HANDLE, _TEXT, POINTER(_TEXT), c_int, _TEXT, _ERROR],
    "tg_model_destroy": [None, _HANDLE],
    "tg_model_describe": [_TEXT, _HANDLE],
    "tg_model_import": [_HANDLE, _TEXT, _TEXT, _TEXT, _TEXT, _ERROR],
    "tg_model_source": [_TEXT, _HANDLE],
    "tg_shipped_model": [_TEXT, c_int],
    "tg_device_create_sized": [_HANDLE, POINTER(CDeviceDesc), _ABI, _ERROR],
    "tg_device_destroy": [None, _HANDLE],
    "tg_raster_read_sized": [c_bool, _TEXT, POINTER(CRasterDesc), POINTER(CRaster), _ABI, _ERROR],
    "tg_raster_write_sized": [c_bool, _TEXT, POINTER(CRaster), _TEXT, _ABI, _ERROR],
    "tg_raster_free_sized": [None, POINTER(CRaster), _ABI],
    "tg_sim_create_sized": [_HANDLE, POINTER(CSimDesc), _ABI, _ERROR],
    "tg_sim_destroy": [None, _HANDLE],
    "tg_sim_step": [c_bool, _HANDLE, c_uint64, _ERROR],
    "tg_sim_step_towards": [c_bool, _HANDLE, c_double, c_uint64, POINTER(c_bool), _ERROR],
    "tg_sim_time": [c_bool, _HANDLE, POINTER(c_double), _ERROR],
    "tg_sim_recorded": [c_void_p, _HANDLE, _TEXT, POINTER(c_size_t), _ERROR],
    "tg_sim_check": [c_bool, _HANDLE, _ERROR],
    "tg_sim_find_faults": [_TEXT, _HANDLE, c_uint64, _ERROR],
    "tg_sim_trace": [_TEXT, _HANDLE, c_int, c_int, c_int, _ERROR],
    "tg_sim_try_phone": [_TEXT, _HANDLE, c_uint64, _TEXT, c_float, _ERROR],
    "tg_sim_diagnose": [c_bool, _HANDLE, POINTER(CWarning), _ERROR],
    "tg_sim_monitor": [c_bool, _HANDLE, POINTER(CWarning), _ERROR],
    "tg_sim_reset": [c_bool, _HANDLE, c_uint32, _ERROR],
    "tg_sim_set": [c_bool, _HANDLE, _TEXT, c_float, _ERROR],
    "tg_sim_get": [c_bool, _HANDLE, _TEXT, POINTER(c_float), _ERROR],
    "tg_sim_preset": [c_bool, _HANDLE, _TEXT, _ERROR],
    "tg_sim_save_surface": [c_bool, _HANDLE, _TEXT, c_float, _TEXT, _ERROR],
    "tg_sim_brush_3d": [c_bool, _HANDLE, _TEXT, POINTER(c_float), POINTER(c_float), _ERROR],
    "tg_sim_size_3d": [c_bool, _HANDLE, _TEXT, _INT_OUT, _INT_OUT, _INT_OUT, _ERROR],
    "tg_sim_plan_size_sized": [c_bool, POINTER(CSimDesc), _TEXT, _INT_OUT, _INT_OUT, _INT_OUT, _ABI, _ERROR],
    "tg_sim_read": [c_bool, _HANDLE, _TEXT, c_void_p, c_size_t, _ERROR],
    "tg_sim_raster_sized": [c_bool, _HANDLE, _TEXT, POINTER(CRaster), _ABI, _ERROR],
    "tg_sim_write": [c_bool, _HANDLE, _TEXT, c_void_p, c_size_t, _ERROR],
    "tg_sim_hash": [c_bool, _HANDLE, POINTER(c_uint64), _ERROR],
    "tg_sim_steps": [c_uint64, _HANDLE],
    "tg_sim_seed": [c_uint32, _HANDLE],
    "tg_sim_backend": [c_int, _HANDLE],
    "tg_sim_native_share": [c_double, _HANDLE],
    "tg_sim_device_name": [_TEXT, _HANDLE],
    "tg_checkpoint_save": [c_bool, _HANDLE, _TEXT, _ERROR],
    "tg_checkpoint_model": [_HANDLE, _TEXT, _ERROR],
    "tg_checkpoint_resume_sized": [_HANDLE, _TEXT, POINTER(CSimDesc), _ABI, _ERROR],
    "tg_view_create_sized": [_HANDLE, POINTER(CViewDesc), _ABI, _ERROR],
    "tg_batch_create": [_HANDLE, c_int, _HANDLE, c_int, _ERROR],
    "tg_batch_destroy": [None, _HANDLE],
    "tg_batch_add": [c_bool, _HANDLE, _HANDLE, _ERROR],
    "tg_batch_step": [c_bool, _HANDLE, c_uint64, _ERROR],
    "tg_batch_step_towards": [c_bool, _HANDLE, c_double, c_uint64, POINTER(c_bool), _ERROR],
    "tg_batch_backend": [c_int, _HANDLE],
    "tg_batch_obstacle": [_TEXT, _HANDLE],
    "tg_view_destroy": [None, _HANDLE],
    "tg_view_size": [None, _HANDLE, _INT_OUT, _INT_OUT],
    "tg_view_render": [c_bool, _HANDLE, c_int, c_int, c_float, c_void_p, _ERROR],
    "tg_verifier_create_sized": [_HANDLE, _HANDLE, POINTER(CVerifierDesc), _ABI, _ERROR],
    "tg_verifier_destroy": [None, _HANDLE],
    "tg_verifier_step": [c_bool, _HANDLE, c_uint64, _ERROR],
    "tg_verifier_json": [_TEXT, _HANDLE],
}


def _find_library() -> str:
    name = {"darwin": "libtwingrid.dylib", "win32": "twingrid.dll"}.get(sys.platform, "libtwingrid.so")
    package = Path(__file__).resolve().parent
    nearby = (str(path) for path in (package / name, package.parent.parent / "build" / name) if path.exists())
    found = os.environ.get("TWINGRID_LIBRARY") or next(nearby, None) or ctypes.util.find_library("twingrid")
    if not found:
        raise ImportError(f"{name} was not found; build it, or give its path in TWINGRID_LIBRARY")
    return found


def _load_library() -> CDLL:
    library = CDLL(_find_library())
    for name, (result, *arguments) in _SIGNATURES.items():
        if not hasattr(library, name):
            raise ImportError(f"{library._name} is older than this module: it has no {name}")
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


lib = _load_library()


def call(function: Any, *arguments: Any) -> Any:
    """Calls a function whose last argument is a tg_error, and raises if it fails."""
    error = CError()
    result = function(*arguments, byref(error))
    if result:
        return result
    message = error.message.decode(errors="replace")
    status = STATUSES[error.status] if error.status < len(STATUSES) else ""
    if status == "memory":
        raise MemoryError(message)
    exception = {"state": StateError, "input": InputError, "device": DeviceError}.get(status, Error)(message)
    exception.line, exception.column = error.line, error.column
    raise exception


def text(value: PathLike) -> bytes:
    """A name or a path for C, where a NUL would silently end it."""
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise InputError(f"{value!r} holds a NUL")
    return encoded


def whole(value: float, what: str, low: int, high: int) -> int:
    """An integer for C, where one out of range would silently wrap."""
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low} to {high}, not {value}")
    if value != int(value):
        raise InputError(f"{what} must be a whole number, not {value}")
    return int(value)


def choose(word: str, what: str, words: tuple[str, ...]) -> int:
    if word not in words:
        raise InputError(f"no {what} named {word!r}; choose from {', '.join(words)}")
    return words.index(word)
