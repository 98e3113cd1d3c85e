"""twingrid from outside the checkout: installed, packaged and fetched."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import BUILD, ROOT


def shell(*command, cwd=None, **environment):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True,
                            env={**os.environ, **environment})
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    shell("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def check_example(tmp_path_factory):
    """Runs a build of examples/headless.c, which must give the program's hash."""
    expected = json.loads(shell(BUILD / "twingrid", "run", "gray-scott", "--preset", "coral", "--size",
                                "64x64", "--steps", 200, "--backend", "cpu", "--json"))["hash"]
    folder = tmp_path_factory.mktemp("example")

    def check(program, **environment):
        assert shell(program, cwd=folder, **environment).split()[0] == expected
    return check


def check_program(prefix, folder):
    result = shell(prefix / "bin/twingrid", "--readback-compare", "gray-scott", "--steps", 20, "--json",
                   cwd=folder)
    assert json.loads(result)["verdict"] == "pass"


def build_examples(source, folder, *options):
    shell("cmake", "-S", source, "-B", folder, *options)
    shell("cmake", "--build", folder, "--parallel", 2)


def test_the_program_and_its_man_page(prefix, tmp_path):
    check_program(prefix, tmp_path)
    page = shell("man", "--warnings", "-l", prefix / "share/man/man1/twingrid.1", MANWIDTH="200", LC_ALL="C")
    options = re.findall(r"^  (--[a-z-]+)", shell(prefix / "bin/twingrid", "--help"), re.M)
    assert len(options) > 20 and all(re.search(rf"^ +{option}\b", page, re.M) for option in options)


def symbols(*arguments):
    lines = shell("nm", "--format=posix", *arguments).splitlines()
    return [line.split()[:2] for line in lines if not line.endswith(":")]


def test_only_tg_names_are_exported():
    header = (ROOT / "include/twingrid.h").read_text()
    declared = set(re.findall(r"^TG_(?:API|SIZED) [^(]*?(\w+)\(", header, re.M))
    assert {name for name, _ in symbols("--dynamic", "--defined-only", BUILD / "libtwingrid.so")} == declared
    exported = symbols("--extern-only", "--defined-only", BUILD / "libtwingrid.a")
    assert [name for name, _ in exported if not name.startswith("tg_")] == []


def test_the_library_has_no_global_state_and_neither_prints_nor_exits():
    table = shell("objdump", "-t", BUILD / "libtwingrid.a")
    writable = re.findall(r"^\S+ .{6}O \.(?:data|bss)(?!\.rel\.ro)\S*\s+\S+ (.*)", table, re.M)
    # stb_image_write has two tables that it never writes, but does not declare const.
    # The lock guards GDAL's own list of drivers.
    assert [name for name in writable if not re.search("mapping|firstmap|gdal_registration", name)] == []
    used = {name.split("@")[0]
            for name, _ in symbols("--dynamic", "--undefined-only", BUILD / "libtwingrid.so")}
    assert "malloc" in used
    assert not used & {"stdout", "stderr", "printf", "__printf_chk", "puts", "perror", "exit", "_exit",
                       "abort", "__assert_fail", "setlocale", "setenv", "signal", "rand"}


def test_the_library_needs_nothing_heavy():
    needed = " ".join(re.findall(r"NEEDED +(\S+)", shell("objdump", "-p", BUILD / "libtwingrid.so")))
    assert "libpng" in needed and not re.search(r"glfw|imgui|tiff|gdal|curl|EGL|GL|X11|stdc", needed)


@pytest.mark.parametrize("static", [False, True])
def test_linking_through_pkg_config(prefix, check_example, tmp_path, static):
    libraries = next(prefix.rglob("libtwingrid.a")).parent
    flags = shell("pkg-config", "--cflags", "--libs", *["--static"] * static, "twingrid",
                  PKG_CONFIG_PATH=str(libraries / "pkgconfig")).split()
    flags = ["-l:libtwingrid.a" if static and flag == "-ltwingrid" else flag for flag in flags]
    shell("cc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", ROOT / "examples/headless.c", *flags,
          "-o", tmp_path / "headless")
    check_example(tmp_path / "headless", LD_LIBRARY_PATH="" if static else str(libraries))


@pytest.mark.parametrize("compiler, language", [("cc", "c"), ("c++", "c++")])
@pytest.mark.parametrize("flag", ["-UTG_NO_INLINE", "-DTG_NO_INLINE"])
def test_c_and_cpp_can_take_a_functions_address(tmp_path, compiler, language, flag):
    (tmp_path / "source").write_text("""#include <twingrid.h>
        static tg_sim *(*create)(const tg_sim_desc *, tg_error *) = &tg_sim_create;
        int main(void) { tg_error error; return create(NULL, &error) || error.status != TG_ERROR_INPUT; }""")
    shell(compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", flag, "-I", ROOT / "include", "-x", language,
          "source", "-L", BUILD, "-ltwingrid", cwd=tmp_path)
    shell(tmp_path / "a.out", LD_LIBRARY_PATH=str(BUILD))


def test_the_manuals_program(tmp_path):
    program = re.search(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)[1]
    (tmp_path / "main.c").write_text(program)
    shell("cc", "-Wall", "-Werror", "-I", ROOT / "include", "main.c", "-L", BUILD, "-ltwingrid", cwd=tmp_path)
    assert 0 < float(shell(tmp_path / "a.out", LD_LIBRARY_PATH=str(BUILD)).split()[-1]) < 1


def test_linking_through_find_package(prefix, check_example, tmp_path):
    examples = prefix / "share/doc/twingrid/examples"
    assert len((examples / "headless.c").read_text().splitlines()) < 40
    build_examples(examples, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}",
                   "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror")
    check_example(tmp_path / "headless")
    check_example(tmp_path / "headless_static")

    # The example's shader turns b into red; a patch of b is drawn only if its own GL state survived.
    line = shell("xvfb-run", "-a", tmp_path / "in_glfw", 2)
    shell(BUILD / "twingrid", "run", "gray-scott", "--steps", 32, "--backend", "cpu", "--save", "b=b.csv",
          cwd=tmp_path)
    values = [float(value) for value in re.split("[,\n]", (tmp_path / "b.csv").read_text().strip())]
    assert float(line.split()[-1]) == pytest.approx(sum(min(3 * b, 1) * 255 for b in values) / len(values),
                                                    abs=0.2)
    assert float(line.split()[-1]) > 0.5


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="dpkg-deb is absent")
def test_the_packages(tmp_path):
    shell("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    [deb], [tarball] = tmp_path.glob("*.deb"), tmp_path.glob("*.tar.gz")
    depends = shell("dpkg-deb", "--field", deb, "Depends")
    assert all(name in depends for name in ("libegl1", "libzip", "libpng"))
    shell("dpkg-deb", "--extract", deb, tmp_path / "root")
    check_program(tmp_path / "root/usr", tmp_path)
    names = {Path(name).name for name in shell("tar", "-tzf", tarball).splitlines() if not name.endswith("/")}
    assert names == {path.name for path in (tmp_path / "root").rglob("*") if path.is_file()}
    assert names > {"twingrid", "twingrid.h", "twingrid.1", "twingrid.pc", "libtwingrid.a", "LICENSE"}


@pytest.mark.long
def test_linking_through_fetch_content(check_example, tmp_path):
    # A repository of the working tree, so that changes not yet committed are what is tested.
    repository = tmp_path / "repository"
    for name in ("cmake", "include", "models", "shaders", "src"):
        shutil.copytree(ROOT / name, repository / name)
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        shell("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *command,
              cwd=repository)
    # Unoptimised, which is quick to compile. Neither that nor the host's -ffast-math may change a bit.
    build_examples(ROOT / "examples", tmp_path / "build", f"-DTWINGRID_REPOSITORY={repository.as_uri()}",
                   "-DCMAKE_BUILD_TYPE=Plain", "-DCMAKE_C_FLAGS=-ffast-math")
    check_example(tmp_path / "build/headless")
    check_example(tmp_path / "build/headless_static")


@pytest.mark.long
def test_installing_after_tools_run_alone(check_example, tmp_path):
    checkout, prefix = tmp_path / "checkout", tmp_path / "prefix"
    others = [name for name in os.listdir(ROOT) if name.startswith((".git", "build", "web"))]
    shutil.copytree(ROOT, checkout, ignore=lambda folder, _: others if Path(folder) == ROOT else [])
    shell(checkout / "tools/run", "--version", CMAKE_BUILD_TYPE="Plain")
    shell("cmake", "--install", checkout / "build", "--prefix", prefix)
    check_program(prefix, tmp_path)
    build_examples(ROOT / "examples", tmp_path / "examples", f"-DCMAKE_PREFIX_PATH={prefix}")
    check_example(tmp_path / "examples/headless")
