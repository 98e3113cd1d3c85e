"""Builds the C library from the checkout, and puts it inside the package.

Set TWINGRID_LIBRARY to package one that is already built.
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

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = "libtwingrid.dylib" if sys.platform == "darwin" else "libtwingrid.so"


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
        sys.exit(f"The C library did not build ({cause}). tools/setup installs what it needs.")
    return Path(folder, LIBRARY)


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        with tempfile.TemporaryDirectory() as folder:
            library = os.environ.get("TWINGRID_LIBRARY") or compile_library(folder)
            shutil.copy(library, Path(self.build_lib, "twingrid", LIBRARY))


class PlatformDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


setup(version=project_version(), cmdclass={"build_py": BuildWithLibrary}, distclass=PlatformDistribution)
