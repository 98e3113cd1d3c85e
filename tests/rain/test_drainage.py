"""Slope, aspect and drainage, against GDAL and against plain serial algorithms."""
import heapq
import subprocess

import numpy as np
import pytest
from PIL import Image

# East first, then clockwise, as (dx, dy).
AROUND = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]


def survey(twingrid, fields, *options):
    saves = [word for name in fields for word in ("--save", f"{name}={name}.npy")]
    twingrid("run", "rain", "--backend", "cpu", "--threads", 1, "--steps", 0, *options, *saves)
    return [np.load(twingrid.folder / f"{name}.npy").astype(float) for name in fields]


def survey_array(twingrid, fields, ground, cell=(10, 10)):
    np.save(twingrid.folder / "ground.npy", np.asarray(ground, "<f4"))
    return survey(twingrid, fields, "--load", "elevation=ground.npy",
                  "--set", f"cell_width={cell[0]}", "--set", f"cell_height={cell[1]}")


def gdaldem(twingrid, what, path):
    """NaN on the edges, beside cells with no data, and for the aspect of flat ground."""
    subprocess.run(["gdaldem", what, "-q", path, "gdal.tif"], cwd=twingrid.folder, check=True)
    values = np.array(Image.open(twingrid.folder / "gdal.tif"), float)
    return np.where(values == (0 if what == "hillshade" else -9999), np.nan, values)


def check_against_gdal(twingrid, path, stretch=1.0):
    slope, aspect, shade = survey(twingrid, ["slope", "aspect", "hillshade"], "--load", f"elevation={path}",
                                  "--set", "drainage=off")
    their_slope = gdaldem(twingrid, "slope", path)
    their_aspect = np.radians(gdaldem(twingrid, "aspect", path))
    assert np.isfinite(their_slope).mean() > 0.4
    assert np.nanmax(np.abs(slope - their_slope)) < 0.01
    # gdaldem's aspect takes every cell to be square.
    their_aspect = np.degrees(np.arctan2(np.sin(their_aspect) * stretch, np.cos(their_aspect)))
    difference = np.abs((aspect - their_aspect + 180) % 360 - 180)[their_slope > 0.2]
    assert difference.size > 100 and difference.max() < 0.01
    assert np.nanmax(np.abs(1 + 254 * shade - gdaldem(twingrid, "hillshade", path))) < 0.6


def test_slope_and_aspect_of_the_generated_landscape_agree_with_gdal(twingrid):
    ground, = survey(twingrid, ["elevation"], "--size", "90x70", "--set", "drainage=off")
    header = "ncols 90\nnrows 70\nxllcorner 500000\nyllcorner 4000000\ncellsize 60"
    np.savetxt(twingrid.folder / "ground.asc", ground, "%.9g", header=header, comments="")
    check_against_gdal(twingrid, "ground.asc")


@pytest.mark.parametrize("name, stretch", [("hugo_site.asc", 1), ("eudem-f32-bigtiff-deflate-nodata.tif", 1),
                                           ("whitebox-f32-raw.tif", 90.021537309 / 89.983495662)])
def test_slope_and_aspect_of_projected_files_agree_with_gdal(twingrid, data, name, stretch):
    check_against_gdal(twingrid, data(name), stretch)


def test_a_plane_has_one_slope_up_to_its_edges_and_its_gaps(twingrid):
    row, column = np.mgrid[:9, :9]
    ground = 500 + 0.3 * 10 * column + 0.4 * 25 * row
    ground[4, 4] = np.nan
    slope, aspect = survey_array(twingrid, ["slope", "aspect"], ground, (10, 25))
    judged = np.isfinite(ground) & (row % 8 != 0) & (column % 8 != 0)
    assert slope[judged] == pytest.approx(np.degrees(np.arctan(0.5)), abs=1e-3)
    assert aspect[judged] == pytest.approx(360 - np.degrees(np.arctan2(0.3, 0.4)), abs=1e-3)
    assert slope[0, 1:-1] == pytest.approx(np.degrees(np.arctan(0.5)), abs=1e-3)


def outlets_of(missing):
    outlet = np.ones_like(missing, bool)
    outlet[1:-1, 1:-1] = missing[1:-1, 1:-1]
    return outlet


def neighbours(shape, y, x):
    return [(k, y + dy, x + dx) for k, (dx, dy) in enumerate(AROUND)
            if 0 <= y + dy < shape[0] and 0 <= x + dx < shape[1]]


def priority_flood(ground, outlet):
    filled = np.where(outlet, ground, np.inf)
    queue = sorted((ground[y, x], y, x) for y, x in np.argwhere(outlet))
    while queue:
        level, y, x = heapq.heappop(queue)
        for _, j, i in neighbours(ground.shape, y, x):
            if filled[j, i] == np.inf:
                filled[j, i] = max(ground[j, i], level)
                heapq.heappush(queue, (filled[j, i], j, i))
    return filled


def serial_d8(filled, outlet, missing):
    """For square cells of size 1. Flats drain by the shortest way out, and ties go to the first neighbour."""
    lengths = np.float32([1, np.sqrt(2)] * 4)
    way_out = np.full(filled.shape, np.inf, np.float32)
    for y, x in np.ndindex(filled.shape):
        if outlet[y, x] or any(filled[j, i] < filled[y, x] for _, j, i in neighbours(filled.shape, y, x)):
            way_out[y, x] = 0
    queue = [(0, y, x) for y, x in np.argwhere(way_out == 0)]
    while queue:
        _, y, x = heapq.heappop(queue)
        for k, j, i in neighbours(filled.shape, y, x):
            if filled[j, i] == filled[y, x] and way_out[y, x] + lengths[k] < way_out[j, i]:
                way_out[j, i] = way_out[y, x] + lengths[k]
                heapq.heappush(queue, (way_out[j, i], j, i))

    def merit(y, x, k, j, i):
        if way_out[y, x] == 0:
            return np.float32(filled[y, x] - filled[j, i]) * (1 / lengths[k]).astype(np.float32)
        return -(way_out[j, i] + lengths[k]) if filled[j, i] == filled[y, x] else -np.inf

    direction, total = np.zeros(filled.shape), 1.0 - missing
    for y, x in sorted(map(tuple, np.argwhere(~outlet)), key=lambda cell: (-filled[cell], -way_out[cell])):
        k, j, i = max(neighbours(filled.shape, y, x), key=lambda n: merit(y, x, *n))
        direction[y, x] = 2 ** k
        total[j, i] += total[y, x] * (1 - missing[j, i])
    return direction, total


def check_d8(twingrid, *options):
    fields = ["elevation", "missing", "filled", "direction", "accumulation", "accumulation_dinf"]
    ground, missing, filled, direction, total, dinf = survey(
        twingrid, fields, *options, "--set", "cell_width=1", "--set", "cell_height=1")
    outlet = outlets_of(missing)
    assert (filled == priority_flood(ground, outlet)).all()
    wanted_direction, wanted_total = serial_d8(filled, outlet, missing)
    assert (direction == wanted_direction).all()
    assert (total == wanted_total).all()
    return outlet, total, dinf


def test_d8_equals_a_serial_algorithm_among_pits_and_flats(twingrid):
    row, column = np.mgrid[:37, :53]
    noise = np.random.default_rng(4).uniform(0, 2, row.shape)
    ground = np.floor(4 * np.sin(column / 5) * np.cos(row / 4) + noise)
    np.save(twingrid.folder / "ground.npy", ground.astype("<f4"))
    outlet, total, dinf = check_d8(twingrid, "--load", "elevation=ground.npy")
    # Every river reaches the edge.
    assert total[outlet].sum() == ground.size
    assert dinf[outlet].sum() == pytest.approx(ground.size, rel=1e-5)


@pytest.mark.parametrize("name", ["hugo_site.asc", pytest.param("srtm_colorado.asc", marks=pytest.mark.long)])
def test_d8_equals_a_serial_algorithm_on_real_ground(twingrid, data, name):
    check_d8(twingrid, "--load", f"elevation={data(name)}")


@pytest.mark.parametrize("eighths", [0, 0.4, 1.3, 2.9, 3, 4.5, 5.2, 6.6, 7.7])
def test_d_infinity_points_straight_down_a_plane(twingrid, eighths):
    row, column = np.mgrid[:7, :7]
    angle = eighths * np.pi / 4
    direction, = survey_array(twingrid, ["direction_dinf"], -(column * np.cos(angle) + row * np.sin(angle)))
    assert (direction[1:-1, 1:-1] - eighths + 4) % 8 == pytest.approx(4, abs=1e-4)


def test_d_infinity_spreads_evenly_over_a_cone_where_d8_makes_spokes(twingrid):
    row, column = np.mgrid[:81, :81]
    radius = np.hypot(column - 40, row - 40)
    d8, dinf = survey_array(twingrid, ["accumulation", "accumulation_dinf"], -radius)
    ring = (radius > 25) & (radius < 35)
    # The area above a unit of contour on a cone is half the radius.
    assert np.mean(dinf[ring] / radius[ring]) == pytest.approx(0.5, rel=0.15)
    assert np.std(dinf[ring] / radius[ring]) < 0.4 * np.std(d8[ring] / radius[ring])


def test_a_long_flat_channel_drains_as_it_did_turn_by_turn(twingrid):
    ground = np.full((128, 128), 100, "<f4")
    for i, y in enumerate(range(2, 125, 2)):
        ground[y, 2:-2] = 10
        ground[y:y + 1 + (y < 124), 2 if i % 2 else 125] = 10
    ground[124, :2] = 10
    np.save(twingrid.folder / "ground.npy", ground)
    result = twingrid.json("run", "rain", "--backend", "cpu", "--steps", 0, "--set", "cell_width=30",
                           "--load", "elevation=ground.npy")
    assert result["hash"] == "53be7e5e6f963cdc"  # from the first release, which had no shortcuts
