"""The window on a headless Weston. `tools/ports wayland` fetches the build of GLFW that this needs."""
import os
import re
import subprocess

import numpy as np
import pytest
from PIL import Image

from desktop import until

pytestmark = pytest.mark.skipif("TWINGRID_WAYLAND" not in os.environ, reason="tools/ports wayland runs it")

MODEL = """grid 4 x 4
speed 60
field n = 1
pass count { n' = n + 1 }
view n in 0 .. 1, colours ["#000", "#f0f"]
"""


@pytest.fixture
def start(tmp_path):
    """Starts programs that share one compositor, and gives the file that holds each one's messages."""
    environment = {**os.environ, "XDG_RUNTIME_DIR": str(tmp_path), "WAYLAND_DISPLAY": "test"}
    environment.pop("DISPLAY", None)
    processes = []

    def run(*command, **more):
        log = tmp_path / f"{len(processes)}.log"
        with open(log, "w") as output:
            processes.append(subprocess.Popen(command, cwd=tmp_path, env={**environment, **more},
                                              stdout=output, stderr=output))
        return log
    yield run
    for process in reversed(processes):
        process.terminate()
        process.wait()


def run_window(start, twingrid, shell):
    start("weston", "--backend=headless-backend.so", f"--shell={shell}-shell.so", "--socket=test", "--debug",
          "--no-config", "--use-pixman", "--width=800", "--height=500")
    until((twingrid.folder / "test").exists, "the compositor")
    witness = start("weston-simple-shm", WAYLAND_DEBUG="client")
    (twingrid.folder / "count.tg").write_text(MODEL)
    start(twingrid.path, "count.tg", "--frame", "600x300", "--record", "run.txt")
    record = twingrid.folder / "run.txt"
    until(lambda: record.exists() and int(re.search(r"steps (\d+)", record.read_text())[1]) > 100, "steps")
    return witness.read_text().count(".frame(")


def test_a_window_that_is_never_shown_goes_on_running(start, twingrid):
    # With no keyboard to give the focus to, the kiosk shell shows nothing.
    assert run_window(start, twingrid, "kiosk") <= 2, "the compositor is showing windows"


def test_a_shown_window_has_the_picture(start, twingrid):
    assert run_window(start, twingrid, "desktop") > 2
    start("weston-screenshooter")

    def has_picture(file):
        try:
            return np.all(np.asarray(Image.open(file).convert("RGB")) == (255, 0, 255), axis=2).sum() > 10000
        except OSError:  # it is still being written
            return False
    until(lambda: any(map(has_picture, twingrid.folder.glob("*.png"))), "the picture")
