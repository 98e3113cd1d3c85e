"""What holds for every shipped model."""
import re
from pathlib import Path

import pytest

MODELS = Path(__file__).resolve().parents[2] / "models"
RUNS = [(path.stem, preset) for path in sorted(MODELS.glob("*.tg"))
        for preset in [None, *re.findall(r"^preset +([\w-]+)", path.read_text(), re.MULTILINE)]]


@pytest.mark.parametrize("model, preset", RUNS)
def test_the_gpu_agrees(twingrid, model, preset):
    main = twingrid.json("list", model)["grids"][0]
    options = ["--size", f"{min(main['width'], 76)}x{min(main['height'], 42)}", "--steps", 12]
    options += ["--preset", preset] if preset else []
    assert twingrid.json("--readback-compare", model, *options)["verdict"] == "pass"


def test_the_gallery_shows_every_model(twingrid):
    docs = twingrid.root / "docs"
    page = (docs / "gallery.md").read_text()
    for model in twingrid.json("list")["models"]:
        picture = f"images/gallery/{model['name']}.jpg"
        assert model["about"] and model["brushes"], model["name"]
        assert picture in page and (docs / picture).exists(), "run tools/gallery"
