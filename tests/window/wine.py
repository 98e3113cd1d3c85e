"""The Windows viewer. tools/port/windows runs this alone, since Wine's programs share one display."""
import numpy as np
from PIL import Image

from desktop import PANEL, Window


def test_the_viewer_draws_checks_and_reloads(desktop, twingrid):
    model = twingrid.folder / "été 水.tg"
    model.write_text((twingrid.root / "models/gray-scott.tg").read_text())
    window = Window(desktop, twingrid.path, twingrid.folder, [model.name, "--cross-check"])
    try:
        window.attach()
        window.wait(lambda status: status["cross_check"]["agreed_through"] > 200, "the CPU to agree")
        pixels = window.see(lambda pixels: pixels[:, :-PANEL].std() > 10, "a picture")
        Image.fromarray(pixels.astype(np.uint8)).save(twingrid.build / "viewer.png")
        model.write_text("grid 4 x 4\nparam k = 2\nfield u = k\n")
        window.wait(lambda status: status["parameters"] == {"k": 2}, "the edited model")
        window.quit()
    finally:
        window.close()
