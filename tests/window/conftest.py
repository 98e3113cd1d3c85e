import shutil

import pytest

from desktop import Desktop, Window


@pytest.fixture(scope="module")
def desktop():
    assert shutil.which("Xvfb") and shutil.which("xdotool"), "tools/setup test installs Xvfb and xdotool"
    screen = Desktop(1700, 1200)
    yield screen
    screen.close()


@pytest.fixture
def open_window(desktop, twingrid, tmp_path):
    if "built without the viewer" in twingrid("impulse", status=3).stderr:
        pytest.skip("this build has no window")
    windows = []

    def start(*arguments, density=1, running=True):
        desktop.set_density(density)
        windows.append(Window(desktop, twingrid.path, tmp_path, arguments))
        windows[-1].attach()
        if running:
            windows[-1].status()
        return windows[-1]
    yield start
    for window in windows:
        window.close()
