"""Tiles from a folder, and from a loopback server that misbehaves on request."""
import http.server
import io
import json
import subprocess
import threading

import numpy as np
import pytest
from PIL import Image

MODEL = "grid 4 x 4\nfield z as elevation = 0\nfield gap as missing = 0\n"


def ground(zoom, x, y):
    """A slope across the whole world, at the centres of a level's pixels."""
    return ((x + 0.5) * 3000 + (y + 0.5) * 1000) / (256 << zoom)


def tile_png(z, x, y, side=256):
    row, column = (np.mgrid[:side, :side] + 0.5) * 256 / side - 0.5
    code = np.round((ground(z, 256 * x + column, 256 * y + row) + 32768) * 256).astype(int)
    out = io.BytesIO()
    Image.fromarray(np.stack([code >> 16, code >> 8 & 255, code & 255], -1).astype(np.uint8)).save(out, "PNG")
    return out.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        tile = tuple(map(int, self.path.split(".png")[0].split("/")[-3:]))
        self.server.asked.append(tile)
        fault = self.server.fault(tile, self.server.asked.count(tile))
        if fault == "hang":
            self.server.closing.wait(20)
            return
        status, *wait = fault if isinstance(fault, tuple) else (fault if isinstance(fault, int) else 200,)
        body = b"<html>no</html>" if status != 200 or fault == "html" else tile_png(*tile, self.server.side)
        self.send_response(status)
        if wait:
            self.send_header("Retry-After", str(wait[0]))
        if fault != "cut, unannounced":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:len(body) // 2] if str(fault).startswith("cut") else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.fault, running.side = [], lambda *_: None, 256
        running.closing = threading.Event()
        running.url = f"http://127.0.0.1:{running.server_port}/t/{{z}}/{{x}}/{{y}}.png?key=secret"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()


def fetch(twingrid, tiles, place, size, *options, status=0):
    """Gives the heights, with NaN for no data, and standard error."""
    (twingrid.folder / "load.tg").write_text(MODEL)
    result = twingrid("run", "load.tg", "--backend", "cpu", "--steps", 0, "--tiles", tiles, "--place", place,
                      "--size", size, "--save", "z=z.npy", "--save", "gap=gap.npy", *options, status=status,
                      env={"XDG_CACHE_HOME": str(twingrid.folder / "cache"), "no_proxy": "*"})
    assert "secret" not in result.stderr
    if status:
        return None, result.stderr
    z, gap = (np.load(twingrid.folder / name) for name in ("z.npy", "gap.npy"))
    return np.where(gap, np.nan, z), result.stderr


def expected(zoom, left, top, width, height):
    row, column = np.mgrid[:height, :width]
    return pytest.approx(ground(zoom, (left + column) % (256 << zoom), top + row), abs=0.003)


def cached(twingrid):
    return sorted(path for path in (twingrid.folder / "cache").rglob("*") if path.is_file())


INSIDE_ONE_TILE = ("40,-45,2", "20x10")  # its corner is pixel (374, 383) of level 2, in tile 2/1/1


def test_tiles_are_stitched_credited_and_then_taken_from_the_cache(twingrid, server):
    z, message = fetch(twingrid, server.url, "0,0,3", "300x40", "--attribution", "Survey of %s & co")
    assert z == expected(3, 1024 - 150, 1024 - 20, 300, 40)
    assert sorted(server.asked) == [(3, 3, 3), (3, 3, 4), (3, 4, 3), (3, 4, 4)]
    assert "Survey of %s & co" in message and len(cached(twingrid)) == 4

    cached(twingrid)[0].write_bytes(b"damaged")
    assert (fetch(twingrid, server.url, "0,0,3", "300x40")[0] == z).all()
    assert server.asked[4:] == [(3, 3, 3)]


def test_a_saved_mosaic_is_centred_on_its_place(twingrid, server):
    _, message = fetch(twingrid, server.url, "36.1,-112.1,11", "64x64", "--save", "z=z.tif")
    assert "cells of 61.8 m" in message and (11, 386, 803) in server.asked
    info = json.loads(subprocess.check_output(["gdalinfo", "-json", twingrid.folder / "z.tif"]))
    assert np.mean(info["wgs84Extent"]["coordinates"][0][:4], 0) == pytest.approx([-112.1, 36.1], abs=0.0004)


@pytest.mark.parametrize("template", ["tiles", "tiles/", "tiles/{z}/{x}/{y}.png", "file://{folder}/tiles"])
def test_a_folder_works_too(twingrid, template):
    (twingrid.folder / "tiles/2/1").mkdir(parents=True)
    (twingrid.folder / "tiles/2/1/1.png").write_bytes(tile_png(2, 1, 1))
    z, _ = fetch(twingrid, template.replace("{folder}", str(twingrid.folder)), *INSIDE_ONE_TILE)
    assert z == expected(2, 374, 383, 20, 10) and not cached(twingrid)


def test_larger_tiles_and_a_zoom_between_levels_are_resampled(twingrid, server):
    server.side = 512
    assert fetch(twingrid, server.url, *INSIDE_ONE_TILE)[0] == expected(2, 374, 383, 20, 10)
    z, _ = fetch(twingrid, server.url, "40,-45,2.4", "20x10")
    assert np.diff(z) == pytest.approx(3000 / 256 / 2 ** 2.4, abs=0.01)
    assert {tile[0] for tile in server.asked} == {2}


@pytest.mark.parametrize("longitude", [180, -180])
def test_a_grid_can_cross_the_antimeridian(twingrid, server, longitude):
    assert fetch(twingrid, server.url, f"40,{longitude},2", "20x10")[0] == expected(2, -10, 383, 20, 10)
    assert server.asked == [(2, 3, 1), (2, 0, 1)]


def test_beyond_the_top_of_the_map_there_is_no_data(twingrid, server):
    z, _ = fetch(twingrid, server.url, "85.05,-45,2", "20x10")
    assert np.isnan(z[:5]).all() and z[5:] == expected(2, 374, 0, 20, 5)


def test_the_zoom_may_pass_the_deepest_level_by_one(twingrid, server):
    fetch(twingrid, server.url, "40,-45,6", "20x10", "--max-zoom", 5)
    _, message = fetch(twingrid, server.url, "40,-45,6.5", "20x10", "--max-zoom", 5, status=2)
    assert "the limit is 6" in message
    assert {tile[0] for tile in server.asked} == {5}


@pytest.mark.parametrize("place, why", [("-112,36,11", "latitude first"), ("36", "not a place"),
                                        ("36,1,", "not a place"), ("36,1,2,3", "not a place"),
                                        ("36,1,-1", "zoom"), ("nan,1", "latitude")])
def test_a_bad_place_asks_for_nothing(twingrid, server, place, why):
    assert why in fetch(twingrid, server.url, place, "20x10", status=2)[1]
    assert not server.asked


def test_a_lacking_tile_comes_from_the_level_above_or_has_no_data(twingrid, server):
    server.fault = lambda tile, _: 404 if tile in [(3, 3, 3), (3, 4, 3), (2, 2, 1)] else None
    z, message = fetch(twingrid, server.url, "20,0,3", "40x10")
    assert z[:, :19] == expected(3, 1004, 903, 19, 10) and np.isnan(z[:, 20:]).all()
    assert "taken from level 2: 1" in message and "no data: 1" in message
    assert len(server.asked) == 4

    server.fault = lambda *_: 404
    assert "no tiles for this place" in fetch(twingrid, server.url, "-40,100,9", "20x10", status=2)[1]


FAULTS = [(429, "429"), (503, "503"), ("hang", "Timeout"), ("cut", "partial"), ("cut, unannounced", "PNG"),
          ("html", "PNG")]


@pytest.mark.parametrize("fault", [fault for fault, _ in FAULTS] + [(429, 1)])
def test_a_passing_fault_is_retried(twingrid, server, fault):
    server.fault = lambda _, attempt: fault if attempt == 1 else None
    z, _ = fetch(twingrid, server.url, *INSIDE_ONE_TILE, "--tile-timeout", 1.5 if fault == "hang" else 20)
    assert z == expected(2, 374, 383, 20, 10) and len(server.asked) >= 2


@pytest.mark.parametrize("fault, why", FAULTS)
def test_a_lasting_fault_is_given_up_on_and_nothing_is_cached(twingrid, server, fault, why):
    server.fault = lambda *_: fault
    timeout = 0.2 if fault == "hang" else 20
    _, message = fetch(twingrid, server.url, *INSIDE_ONE_TILE, "--tile-timeout", timeout, status=2)
    assert why in message and "4 attempts" in message and "/t/2/1/1.png" in message
    assert len(server.asked) <= 4 and not cached(twingrid)


@pytest.mark.parametrize("fault, why", [(403, "403"), ((429, 3600), "3600 seconds")])
def test_a_refusal_is_not_retried(twingrid, server, fault, why):
    server.fault = lambda *_: fault
    assert why in fetch(twingrid, server.url, *INSIDE_ONE_TILE, status=2)[1]
    assert len(server.asked) == 1


def test_a_cache_that_cannot_be_written_is_only_a_warning(twingrid, server):
    (twingrid.folder / "cache").write_text("a file")
    assert "not cached" in fetch(twingrid, server.url, *INSIDE_ONE_TILE)[1]
    assert "not cached" not in fetch(twingrid, server.url, *INSIDE_ONE_TILE, "--tile-cache", "none")[1]
