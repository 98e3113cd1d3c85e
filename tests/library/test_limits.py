"""Beyond each limit the refusal is clear, and needs little memory or time: here 1 GiB and 10 s of CPU."""
import resource
import struct
import subprocess
import zlib

import pytest

START = "grid 8 x 8\nfield h = 0\n"
MODELS = {
    "source": (START + "#" * 2**20, "1048576"),
    "brackets": (START + "pass p { h' = " + "(" * 10**5 + "h" + ")" * 10**5 + " }", "200"),
    "signs": (START + "pass p { h' = " + "- " * 10**5 + "h }", "200"),
    "blocks": (START + "repeat 2 {" * 5000 + "pass p { h' = h }" + "}" * 5000, "4"),
    "unrolling": (START + "fn f0(a) = a * a + 1\n"
                  + "".join(f"fn f{n + 1}(a) = f{n}(f{n}(a))\n"
                            for n in range(40)) + "pass p { h' = f40(h) }", "limit"),
    "fields": (START + "".join(f"field f{n} = 0\n" for n in range(257)), "256"),
    "parameters": (START + "".join(f"param p{n} = 0\n" for n in range(129)), "128"),
    "passes": (START + "".join(f"pass p{n} {{ h' = h + 1 }}\n" for n in range(257)), "256"),
    "grids": (START + "".join(f"grid g{n} 1 x 1\n" for n in range(16)), "16"),
    "reach": (START + "pass p { h' = h[33, 0] }", "32"),
    "rounds": (START + "repeat 1e9 { pass p { h' = h + 1 } }", "1048576"),
    "side": ("grid 2000000 x 1\nfield h = 0", "1048576"),
    "cells": ("grid 100000 x 100000\nfield h = 0", "1073741824"),
    "memory": ("grid 30000 x 30000\nfield h = x\npass p { h' = h[1, 0] }", "memory"),
}


def npy(shape):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(64)


def png(side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 6, 0, 0, 0),
              b"IDAT" + zlib.compress(bytes(99))]
    return b"\x89PNG\r\n\x1a\n" + b"".join(struct.pack(">I", len(chunk) - 4) + chunk
                                           + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)


FILES = {
    "npy beyond the limit": (npy((10**9, 10**9)), "limit"),
    "npy that only claims to be large": (npy((30000, 30000)), "cut short"),
    "ESRI that only claims to be large": (b"ncols 30000 nrows 30000 cellsize 1 1 2 3", "there are 3"),
    "PNG that only claims to be large": (png(16000), "cut short"),
    "CSV with too many rows": (b"0\n" * (2**20 + 1), "limit"),
}


def limit():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def refusal(twingrid, *arguments):
    result = subprocess.run([twingrid.path, "run", *arguments, "--backend", "cpu", "--threads", "2"],
                            text=True,
                            cwd=twingrid.folder, capture_output=True, preexec_fn=limit)
    assert result.returncode == 2, result.stderr
    assert len(result.stderr) < 1000
    return result.stderr


@pytest.mark.parametrize("name", MODELS)
def test_a_model_beyond_a_limit(twingrid, name):
    source, cause = MODELS[name]
    (twingrid.folder / "big.tg").write_text(source)
    assert cause in refusal(twingrid, "big.tg").splitlines()[0].split("error:")[-1]


@pytest.mark.parametrize("name", FILES)
def test_a_file_beyond_a_limit(twingrid, name):
    contents, cause = FILES[name]
    (twingrid.folder / "big").write_bytes(contents)
    assert cause in refusal(twingrid, "impulse", "--load", "h=big")


@pytest.mark.parametrize("arguments", [["huge"], ["impulse", "--load", "h=huge"], ["--replay", "huge"]])
def test_a_huge_file_is_not_read(twingrid, arguments):
    with open(twingrid.folder / "huge", "wb") as file:
        file.truncate(2**34 + 1)
    assert "limit" in refusal(twingrid, *arguments)


def test_an_endless_file_is_not_read_for_ever(twingrid):
    assert "limit" in refusal(twingrid, "/dev/zero")
