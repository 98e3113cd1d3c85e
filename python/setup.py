"""Builds the C library, and puts it inside the package.

Its sources are the checkout's. An sdist carries a copy of them, in the folder `library`.
Set TWINGRID_LIBRARY to package a library that is already built, as tools/port/windows does.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

try:
    from setuptools.command.bdist_wheel import bdist_wheel
except ImportError:  # before setuptools 70.1
    from wheel.bdist_wheel import bdist_wheel

HERE = Path(__file__).resolve().parent
ROOT = HERE / "library" if (HERE / "PKG-INFO").exists() else HERE.parent
NAMES = {"darwin": "libtwingrid.dylib", "win32": "twingrid.dll"}
GIVEN = os.environ.get("TWINGRID_LIBRARY", "")
LIBRARY = NAMES.get("win32" if GIVEN.endswith(".dll") else sys.platform, "libtwingrid.so")


def project_version() -> str:
    found = re.search(r"project\(twingrid VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert found, "CMakeLists.txt gives no version"
    return found[1]


def compile_library(folder: str) -> Path:
    options = [f"-DTWINGRID_{part}=OFF" for part in ("PROGRAM", "TESTS", "INSTALL")]
    jobs = str(os.cpu_count() or 1)
    # pip's isolation would hide the system's packages from glad, which is a Python program.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    try:
        for arguments in (["-S", str(ROOT), "-B", folder, *options],
                          ["--build", folder, "--target", "twingrid_shared", "--parallel", jobs]):
            subprocess.run(["cmake", *arguments], check=True, env=environment)
    except (OSError, subprocess.CalledProcessError) as cause:
        sys.exit(f"The C library did not build ({cause}).\n"
                 f"The lines that start with 'build:' in {ROOT / 'tools/packages.txt'} name what it needs.")
    return Path(folder, LIBRARY)


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        package = Path(self.build_lib, "twingrid")
        shutil.copy(ROOT / "LICENSE", package)
        if GIVEN.endswith(".dll"):  # which has other libraries inside it
            shutil.copytree(Path(GIVEN).parent / "licences", package / "licences", dirs_exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(GIVEN or compile_library(folder), package / LIBRARY)


class SdistWithLibrary(sdist):  # type: ignore[misc]
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        copy = Path(base_dir, "library")
        for name in ("cmake", "include", "models", "shaders", "src"):
            shutil.copytree(ROOT / name, copy / name)
        (copy / "tools").mkdir()
        for name in ("CMakeLists.txt", "LICENSE", "tools/packages.txt"):
            shutil.copy(ROOT / name, copy / name)


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]  # ctypes ties it to a system, but not to a Python


class PlatformDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


setup(version=project_version(), distclass=PlatformDistribution,
      cmdclass={"build_py": BuildWithLibrary, "sdist": SdistWithLibrary, "bdist_wheel": WheelForAnyPython})
