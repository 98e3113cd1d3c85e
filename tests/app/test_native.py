"""Native code from the command line: which kind runs, the cache, and `emit --c`."""
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
TINY = "grid 40 x 9\nfield u = 0\npass p { u' = 0.3 * u[1, 0] + x }\n"


@pytest.fixture
def run(twingrid):
    """Runs TINY with a cache of its own."""
    (twingrid.folder / "m.tg").write_text(TINY)

    def go(*options, status=0, **env):
        env = {"TWINGRID_CPU_CODE": "", "TWINGRID_NATIVE_CACHE": str(go.cache), **env}
        return twingrid.json("run", "m.tg", "--backend", "cpu", "--threads", 1, *options, status=status,
                             env=env)
    go.cache = twingrid.folder / "cache"
    return go


def wrapper(twingrid, before):
    """A compiler that first runs a line of shell."""
    path = twingrid.folder / "wrapped-cc"
    path.write_text(f'#!/bin/sh\n{before}\nexec cc "$@"\n')
    path.chmod(0o755)
    return str(path)


def test_a_short_run_compiles_nothing(run):
    assert run("--steps", 50)["cpu_code"] == "interpreter"
    assert not run.cache.exists()


def test_the_cache_is_private_reused_and_mended(twingrid, run):
    compiler = wrapper(twingrid, "echo >> builds")
    expected = run("--steps", 5)["hash"]

    def builds():
        result = run("--steps", 5, "--cpu-code", "native", TWINGRID_CC=compiler)
        assert (result["cpu_code"], result["native_share"], result["hash"]) == ("native", 1, expected)
        return len((twingrid.folder / "builds").read_text())

    assert builds() == builds() == 1
    assert stat.S_IMODE(run.cache.stat().st_mode) == 0o700
    library, = (path for path in run.cache.iterdir() if path.suffix != ".c")
    library.write_bytes(library.read_bytes()[:5000])
    stale = run.cache / "0123456789abcdef.so"
    stale.touch()
    os.truncate(stale, 65 << 20)
    os.utime(stale, (0, 0))
    assert builds() == builds() == 2
    assert not stale.exists() and len(list(run.cache.iterdir())) == 2


def test_making_room_leaves_other_files_alone(run):
    names = "results.npy", "main.c", "0123456789abcdef.npy", "build-1-2-3/a.o"
    others = [run.cache / name for name in names]
    abandoned = run.cache / "twingrid-build-1-2-3" / "stage.c"
    for path in *others, abandoned:
        path.parent.mkdir(0o700, exist_ok=True)
        path.touch()
        os.truncate(path, 65 << 20)
        for old in path, path.parent:
            os.utime(old, (0, 0))
    run("--steps", 1, "--cpu-code", "native")
    assert all(path.exists() for path in others) and not abandoned.parent.exists()
    assert len(list(run.cache.glob("*.so"))) == 1  # nor do they crowd its own out


def test_two_processes_may_build_at_once(run):
    with ThreadPoolExecutor() as pool:
        hashes = set(pool.map(lambda _: run("--steps", 5, "--cpu-code", "native")["hash"], range(3)))
    assert hashes == {run("--steps", 5)["hash"]} and len(list(run.cache.iterdir())) == 2


@pytest.mark.parametrize("before, message", [
    ("echo 'error: no licence'; exit 1", "failed with status 1: error: no licence"),
    ("kill -9 $$", "was killed"),
    ('for last; do :; done; sed "s/NUMBER(0.3f)/NUMBER(0.4f)/; s/= FROM_INT(v/= NEG(v/" "$last" > x; '
     'cp x "$last"', "differs from the interpreter at x ")])
def test_forced_native_code_fails_with_a_bad_compiler(twingrid, run, before, message):
    assert message in run("--cpu-code", "native", TWINGRID_CC=wrapper(twingrid, before), status=3)["error"]


def test_it_needs_a_compiler_and_a_private_folder(run):
    assert "no cc, gcc or clang" in run(TWINGRID_CPU_CODE="native", PATH=".", status=3)["error"]
    assert "TWINGRID_CPU_CODE" in run(TWINGRID_CPU_CODE="quick", status=2)["error"]
    assert "with no flags" in run("--cpu-code", "native", TWINGRID_CC="cc -O3", status=3)["error"]
    assert "in reverse" in run("--cpu-code", "native", "--reverse", status=2)["error"]
    run.cache.mkdir()
    run.cache.chmod(0o777)
    assert "nobody else can change" in run("--cpu-code", "native", status=3)["error"]


def test_a_run_without_a_compiler_says_so(run):
    result = run("--size", "2048x512", "--steps", 200, PATH="")
    assert result["cpu_code"] == "interpreter" and "no cc, gcc or clang" in result["not_compiled"]


def test_a_run_takes_up_cached_code_as_it_goes(run):
    options = ("--size", "2048x512", "--steps", 200)
    expected = run(*options, "--cpu-code", "native")["hash"]
    result = run(*options)
    assert 0 < result["native_share"] < 1 and result["hash"] == expected


@pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
def test_a_compiler_of_cpp_will_do(run):
    assert run("--steps", 1, "--cpu-code", "native", TWINGRID_CC="c++")["native_share"] == 1


def test_a_host_may_ignore_the_ends_of_its_children(twingrid, run):
    def succeeds(*command):
        env = {**os.environ, "TWINGRID_NATIVE_CACHE": str(run.cache),
               "PYTHONPATH": str(twingrid.root / "python"),
               "TWINGRID_LIBRARY": str(twingrid.build / "libtwingrid.so")}
        subprocess.run(command, cwd=twingrid.folder, env=env, check=True,
                       preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))

    if shutil.which("ffmpeg"):
        succeeds(twingrid.path, "run", "m.tg", "--steps", "1", "--frame", "32x32", "--video", "m.gif")
    if not twingrid.sanitized:
        succeeds(sys.executable, "-Bc",
                 "import twingrid; twingrid.Simulation('m.tg', backend='cpu', cpu_code='native').step(1)")


@pytest.mark.parametrize("command", [("check",), ("trace", "--cell", "1,1")])
def test_the_stages_of_an_inspection_are_not_compiled(twingrid, run, command):
    def report(code):
        env = {"TWINGRID_CPU_CODE": code, "TWINGRID_NATIVE_CACHE": str(run.cache)}
        return twingrid(*command, "m.tg", "--steps", 1, env=env).stdout

    assert report("native") == report("interpreter") and not list(run.cache.glob("*.so"))


def test_bench_describes_the_runs_that_it_timed(twingrid, run):
    options = "m.tg", "--size", "2048x512", "--steps", 100, "--backend", "cpu", "--threads", 1, "--samples", 1
    # Only the model can be compiled, and not the rules that time the ceilings.
    env = {"TWINGRID_CPU_CODE": "", "TWINGRID_NATIVE_CACHE": str(run.cache),
           "TWINGRID_CC": wrapper(twingrid, "test -e built && exit 1; touch built")}
    twingrid("bench", *options, "--cpu-code", "native", env=env)
    timed = twingrid.json("bench", *options, env=env)  # it starts in the interpreter
    assert timed["native_share"] == 1
    assert timed["arithmetic_share"] is timed["memory_ceiling"] is None and "failed" in timed["no_ceilings"]


# ---- emit --c ----

def build(twingrid, compiler, *options, flags=("-O1",), main=("-DTWINGRID_MAIN",)):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    (twingrid.folder / "model.c").write_text(twingrid("emit", "--c", *options).stdout)
    subprocess.run([compiler, "-Wall", "-Wextra", "-Werror", *flags, *main, "model.c", "-o", "model"],
                   cwd=twingrid.folder, check=True)
    return lambda *words: subprocess.run([twingrid.folder / "model", *map(str, words)], capture_output=True,
                                         text=True)


def expect_same_hash(twingrid, compiler, *options, **keywords):
    expected = twingrid.json("run", *options, "--backend", "cpu", "--steps", 9, "--seed", 3)["hash"]
    assert build(twingrid, compiler, *options, **keywords)(9, 3).stdout == expected + "\n"


@pytest.mark.parametrize("model, compiler, flags", [
    ("gray-scott", "gcc", "-O3 -march=native -ffp-contract=fast -fopenmp"),
    ("physarum", "clang", "-O1 -march=native -ffp-contract=fast -std=c11 -pedantic"),
    ("shallow-water", "gcc", "-O0 -std=c11 -pedantic"),
    ("smoke", "clang", "-O0 -DTG_PORTABLE")])
def test_the_file_gives_the_same_hash(twingrid, model, compiler, flags):
    expect_same_hash(twingrid, compiler, model, "--size", "37x21", flags=flags.split())


@pytest.mark.long
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_so_does_every_shipped_model(twingrid, compiler):
    for model in twingrid.json("list")["models"]:
        expect_same_hash(twingrid, compiler, model["name"], flags=("-O1", "-march=native"))


def test_so_does_a_shader_with_a_loop(twingrid):
    (twingrid.folder / "s.frag").write_text(
        "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / 9.); int n = int(p.x * p.y);\n"
        "while (n > 1) { n = n % 2 == 0 ? n / 2 : 3 * n + 1; c[n % 4] += 0.1; } }")
    expect_same_hash(twingrid, "cc", "s.frag", "--size", "19x7")


def test_a_program_of_ones_own_can_drive_it(twingrid):
    name = "9 * int\n#error.tg"
    (twingrid.folder / name).write_text(
        'title "??/ */ %s \\\\"\ngrid n x 1\nparam n = 3\nparam int = 2\nfield float = 1\n'
        "pass p { let sizeof = float * int; float' = sizeof }\n")
    (twingrid.folder / "own.c").write_text("""
        #define TWINGRID_DECLARATIONS_ONLY
        #include "model.c"
        #include <stdio.h>
        #define F(name) v9_SIM##name
        int main(void) {
          v9_SIM *sim = F(_create)();
          puts(F(_step)(sim, 1));
          puts(F(_set)(sim, "n", 4));
          int size[3];
          if (F(_init)(sim, 0) || F(_write)(sim, "float", (float[]){1, 2, 3}, 3) || F(_step)(sim, 1) ||
              F(_set)(sim, "int", 10) || F(_step)(sim, 1)) return 1;
          const float *values = F(_field)(sim, F(_field_name)(0), size);
          printf("%g %d %d\\n", values[2], size[0], (int)F(_steps)(sim));
          F(_destroy)(sim);
        }""".replace("v9_SIM", "v9_int_error_sim"))
    printed = build(twingrid, "cc", name, main=["own.c"])().stdout
    assert "call init" in printed and "emit the file again" in printed and printed.endswith("\n60 3 2\n")


@pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
def test_cpp_may_call_it_but_not_compile_it(twingrid):
    (twingrid.folder / "i.c").write_text(twingrid("emit", "--c", "impulse").stdout)
    (twingrid.folder / "own.cpp").write_text(
        '#define TWINGRID_DECLARATIONS_ONLY\n#include "i.c"\n'
        "int main() { return impulse_sim_init(impulse_sim_create(), 0) != nullptr; }")
    subprocess.run("cc -c i.c && c++ own.cpp i.o && ./a.out", shell=True, cwd=twingrid.folder, check=True)
    whole = subprocess.run(["c++", "-fsyntax-only", "-xc++", "i.c"], cwd=twingrid.folder, capture_output=True,
                           text=True)
    assert "compile this file as C" in whole.stderr and whole.stderr.count("error:") == 1


def test_what_it_cannot_carry_is_refused(twingrid):
    (twingrid.folder / "big.tg").write_text(
        "grid 4 x 4\nfield u = 0\npass p { u' = sum(sin(u + i) for i in 1 .. 900) }")
    assert "too large to compile" in twingrid("emit", "--c", "big.tg", status=2).stderr
    assert "cannot go with --pass" in twingrid("emit", "--c", "heat", "--pass", "p", status=2).stderr
    assert "only with --c" in twingrid("emit", "heat", "--size", "9x9", status=2).stderr
    assert json.loads(twingrid("emit", "--c", "impulse", "--json").stdout)["language"] == "c"
    (twingrid.folder / "i.c").write_text(twingrid("emit", "--c", "impulse").stdout)
    fast = subprocess.run(["cc", "-ffast-math", "-fsyntax-only", "i.c"], cwd=twingrid.folder,
                          capture_output=True, text=True)
    assert "would change the results" in fast.stderr
