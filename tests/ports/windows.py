"""What is different on Windows. tools/port/windows runs these under Wine, on the unpacked zip and wheel."""
import os
import re
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
UNPACKED, WHEEL = Path(os.environ["PORT_UNPACKED"]), Path(os.environ["PORT_WHEEL"])
FOLDER = "Mes données 水"
HEAT = "grid 8 x 4\nfield u = x + 8 * y\npass step { u' = u + 0.1 * laplacian(u) }\n"
CPU = ("--backend", "cpu")


def shell(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture
def folder(twingrid):
    path = twingrid.folder / FOLDER
    path.mkdir()
    (path / "modèle.tg").write_bytes(HEAT.replace("\n", "\r\n").encode("utf-16"))  # as PowerShell writes it
    return path


@pytest.mark.parametrize("name", ["twingrid.exe", "twingrid.dll"])
def test_it_needs_only_what_windows_comes_with(name):
    needed = re.findall(r"DLL Name: (\w+)", shell("x86_64-w64-mingw32-objdump", "-p", UNPACKED / name))
    assert needed and {dll.lower() for dll in needed} <= {
        "advapi32", "bcrypt", "crypt32", "gdi32", "imm32", "kernel32", "msvcrt", "shell32", "user32",
        "ws2_32"}


def test_the_dll_exports_the_header_and_runs_the_example(twingrid, folder):
    header = (UNPACKED / "include/twingrid.h").read_text()
    table = shell("x86_64-w64-mingw32-objdump", "-p", UNPACKED / "twingrid.dll")
    exported = re.findall(r"\] (\w+)", table.split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0])
    assert set(exported) == set(re.findall(r"^TG_(?:API|SIZED) [^(]*?(\w+)\(", header, re.M))
    shell("x86_64-w64-mingw32-gcc-posix", UNPACKED / "examples/headless.c", "-I", UNPACKED / "include",
          "-L", UNPACKED / "lib", "-ltwingrid", "-o", folder / "headless.exe")
    environment = {**os.environ, "WINEPATH": windows_path(UNPACKED)}
    printed = shell("wine", "headless.exe", cwd=folder, env=environment)
    wanted = twingrid.json("run", "gray-scott", "--preset", "coral", "--size", "64x64", "--steps", 200, *CPU)
    assert printed.split()[0] == wanted["hash"] and np.load(folder / "b.npy").shape == (64, 64)


@pytest.mark.parametrize("absolute", [False, True])
def test_every_kind_of_file_may_have_spaces_accents_and_backslashes(twingrid, folder, absolute):
    at = (windows_path(folder) if absolute else FOLDER) + "\\"
    keeping = ["--checkpoint", at + "état.npz", "--stats", at + "é.csv", *CPU]
    twingrid("run", at + "modèle.tg", "--steps", 2, "--save", f"u={at}ü.npy", "--save-every", 1,
             "--image", at + "é.png", "--figure", *keeping)
    resumed = twingrid.json("run", "--resume", at + "état.npz", "--steps", 2, *keeping)
    assert resumed["hash"] == twingrid.json("run", at + "modèle.tg", "--steps", 4, *CPU)["hash"]
    rows = (folder / "é.csv").read_bytes().split(b"\n")
    assert [row[:2] for row in rows[1:]] == [b"0,", b"1,", b"2,", b"3,", b"4,", b""] and b"\r" not in rows[1]
    assert "PASS" in twingrid("compare", at + "modèle.tg", at + "ü_%06d.npy").stdout

    before = np.load(folder / "ü_000002.npy")
    twingrid("run", at + "modèle.tg", "--steps", 1, "--load", f"u={at}ü_000002.npy", "--save",
             f"u={at}ü_000002.npy", *CPU)
    assert not np.array_equal(before, np.load(folder / "ü_000002.npy"))

    for _ in range(2):
        twingrid("--readback-compare", at + "modèle.tg", "--steps", 2, "--backend", "fragment",
                 "--ledger", at + "vérifié.jsonl")
    assert (folder / "vérifié.jsonl").read_text().count(f"{FOLDER}/modèle.tg") == 2
    assert not list(folder.glob(".twingrid*"))


def test_a_shader_finds_its_includes_and_a_stack_its_layers(twingrid, folder):
    (folder / "é.glsl").write_text("const float half_ = 0.5;\n")
    (folder / "a.frag").write_text('#include "é.glsl"\nvoid main() { gl_FragColor = vec4(half_); }\n')
    twingrid("run", FOLDER + "\\a.frag", "--size", "4x4", "--steps", 1, *CPU)
    for z in range(3):
        Image.new("L", (4, 4), 51 * z).save(folder / f"é{z}.webp", lossless=True)
    (twingrid.folder / "cube.tg").write_text("grid 4 x 4 x 3\nfield u = 0\n")
    for stack in (FOLDER, FOLDER + "\\é%d.webp"):
        twingrid("run", "cube.tg", "--steps", 0, "--load", f"u={stack}", "--save", "u=u.npy", *CPU)
        assert np.load(twingrid.folder / "u.npy")[:, 0, 0] == pytest.approx([0, 0.2, 0.4])


def test_two_spellings_of_one_file_clash_and_a_bad_name_fails_before_the_run(twingrid, folder):
    clash = twingrid("run", "impulse", *CPU, "--image", FOLDER + "\\É.png", "--checkpoint", FOLDER + "/é.PNG",
                     status=2)
    assert "both name" in clash.stderr and FOLDER in clash.stderr
    for name, cause in (("a?.png", "none of"), ("ab:c.png", "none of"), ("aux.png", "device"),
                        (FOLDER + "\\nul.png", "device")):
        refusal = twingrid("run", "impulse", "--steps", 10**12, *CPU, "--image", name, status=2).stderr
        assert name in refusal and cause in refusal
    for name in ("NUL", "/dev/null"):
        twingrid("run", "impulse", *CPU, "--stats", name)


def test_standard_output_is_binary(twingrid, folder):
    command = [twingrid.path, "run", "modèle.tg", "--steps", "0", *CPU, "--save", "u=/dev/stdout"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    assert printed.endswith(b"24,25,26,27,28,29,30,31\n") and b"\r" not in printed


def test_parts_that_are_not_in_the_zip_say_so(twingrid):
    assert "ffmpeg" in twingrid("run", "impulse", "--video", "a.mp4", status=2).stderr
    assert "gdal.dll" in twingrid("run", "rain", "--steps", 0, "--size", "16x16", *CPU, "--save",
                                  "elevation=a.tif", status=2).stderr


def test_a_video_goes_through_a_program_on_the_path(twingrid, folder):
    """Debian has no ffmpeg.exe. This stand-in copies its input to its last argument, after "file:"."""
    (folder / "ffmpeg.c").write_text("""#include <fcntl.h>
#include <stdio.h>
int wmain(int count, wchar_t **words) {
  FILE *out = _wfopen(words[count - 1] + 5, L"wb");
  _setmode(0, _O_BINARY);
  for (int c; out && (c = getchar()) != EOF;) putc(c, out);
  return !out || fclose(out);
}
""")
    shell("x86_64-w64-mingw32-gcc-posix", "-municode", "ffmpeg.c", "-o", "ffmpeg.exe", cwd=folder)
    twingrid("run", "heat", "--size", "16x16", "--frame", "32x32", "--frames", 3,
             "--video", FOLDER + "\\é.mp4", env={"WINEPATH": windows_path(folder)})
    assert (folder / "é.mp4").stat().st_size == 3 * 32 * 32 * 4


def test_the_wheel_holds_the_dll_and_suits_any_python():
    assert WHEEL.name.endswith("-py3-none-win_amd64.whl")
    with zipfile.ZipFile(WHEEL) as wheel:
        assert wheel.read("twingrid/twingrid.dll") == (UNPACKED / "twingrid.dll").read_bytes()
        assert "twingrid/licences/libzip.txt" in wheel.namelist()


def test_the_wheel_runs_in_a_windows_python(twingrid, folder):
    python = os.environ.get("TWINGRID_WINDOWS_PYTHON")
    if not python:
        pytest.skip("TWINGRID_WINDOWS_PYTHON names no python.exe with NumPy, and Debian has none")
    with zipfile.ZipFile(WHEEL) as wheel:
        wheel.extractall(folder)
    (folder / "try.py").write_text(f"""import numpy, twingrid
for backend in ("cpu", "fragment", "compute"):
    with twingrid.Simulation("../{FOLDER}/modèle.tg", backend=backend) as sim:
        sim.step(5)
        numpy.save(backend, sim["u"])
""")
    shell("wine", python, "try.py", cwd=folder, stdin=subprocess.DEVNULL)
    twingrid("run", folder / "modèle.tg", "--steps", 5, "--save", "u=u.npy", *CPU)
    for backend in ("cpu", "fragment", "compute"):
        assert np.array_equal(np.load(folder / f"{backend}.npy"), np.load(twingrid.folder / "u.npy"))
