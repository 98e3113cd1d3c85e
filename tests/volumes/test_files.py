"""Volumes in and out: npy, VTK, stacks of pictures and meshes."""
import base64
import itertools
import struct
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull

U = np.arange(60, dtype=np.float32).reshape(3, 4, 5)


@pytest.fixture
def load(twingrid):
    """Loads a file into a field, and gives the field; or the message, if `status` is not 0."""
    def run(path, *options, field="u", grid="8 x 8 x 8", status=0):
        (twingrid.folder / "m.tg").write_text(f"grid {grid}\nfield u = 0\nfield v = vec3(0)\n")
        result = twingrid("run", "m.tg", "--backend", "cpu", "--steps", 0, "--load", f"{field}={path}",
                          "--save", f"{field}=out.npy", *options, status=status)
        run.said = result.stderr
        return result.stderr if status else np.load(twingrid.folder / "out.npy")
    return run


@pytest.mark.parametrize("values", [U, np.asfortranarray(U, ">f8"), U[:1], U[:, :, :1]])
def test_npy(load, tmp_path, values):
    np.save(tmp_path / "in.npy", values)
    assert np.array_equal(load("in.npy"), values)


def test_shapes_that_do_not_fit(load, tmp_path):
    np.save(tmp_path / "in.npy", U)
    assert "5 x 4 x 3, but its grid is 5 x 4" in load("in.npy", grid="8 x 8", status=2)
    assert "must end in .npy or .vti" in load("in.npy", "--save", "v.x=v.csv", status=2)
    np.save(tmp_path / "in.npy", U[0])
    assert "5 x 4, but its grid is 5 x 4 x 8" in load("in.npy", status=2)


def test_vti_out_and_in(twingrid, load, tmp_path):
    (tmp_path / "s.tg").write_text("grid 5 x 4 x 3\nspacing 1, 2, 0.5\nfield u = x + 5 * y + 20 * z\n")
    twingrid("run", "s.tg", "--backend", "cpu", "--save", "u=u.vti")
    head, data = (tmp_path / "u.vti").read_bytes().split(b'<AppendedData encoding="raw">\n_')
    image = ElementTree.fromstring(head + b"</VTKFile>")[0]
    assert (image.get("WholeExtent"), image.get("Spacing")) == ("0 4 0 3 0 2", "1 2 0.5")
    assert data[:8 + U.nbytes] == struct.pack("<Q", U.nbytes) + U[::-1, ::-1].tobytes()
    assert np.array_equal(load("u.vti"), U)


def vti(values, form, packed=False, header="<u4", group="PointData", name="u", more=""):
    """The file as VTK writes it."""
    raw = values[::-1, ::-1].tobytes()
    blocks = [zlib.compress(raw[i:i + 100]) for i in range(0, len(raw), 100)]
    lengths = [len(blocks), 100, len(raw) % 100, *map(len, blocks)] if packed else [len(raw)]
    parts = [np.array(lengths, header).tobytes(), b"".join(blocks) if packed else raw]
    coded = b"".join(map(base64.b64encode, parts if packed else [b"".join(parts)]))
    numbers = " ".join(map(str, values[::-1, ::-1].ravel()))
    inline = {"ascii": numbers, "binary": coded.decode()}.get(form, "")
    kind = {"f": "Float", "i": "Int", "u": "UInt"}[values.dtype.kind] + str(8 * values.itemsize)
    extent = " ".join(f"2 {side + 1 + (group == 'CellData')}" for side in values.shape[2::-1])
    text = f"""<?xml version="1.0"?>
<VTKFile type="ImageData" byte_order="{'Big' if header[0] == '>' else 'Little'}Endian"
  header_type="UInt{8 * int(header[2])}" {'compressor="vtkZLibDataCompressor"' * packed}>
<ImageData WholeExtent="{extent}"><Piece Extent="{extent}"><{group}>{more}
<DataArray type="{kind}" Name="{name}" NumberOfComponents="{values[0, 0, 0].size}"
  format="{form if inline else 'appended'}" offset="3">
{inline}<InformationKey name="L2_NORM_RANGE"/></DataArray></{group}></Piece></ImageData>""".encode()
    data = b"".join(parts) if form == "raw" else coded
    appended = f'<AppendedData encoding="{form}"> _abc'.encode() + data
    return text + (b"" if inline else appended + b"\n</AppendedData>") + b"</VTKFile>"


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("form", ["ascii", "binary", "raw", "base64"])
def test_vti_encodings(load, tmp_path, form, packed):
    for kind, header, group in ("<f4", "<u4", "PointData"), (">i2", ">u8", "CellData"):
        (tmp_path / "in.vti").write_bytes(vti(U.astype(kind), form, packed, header, group))
        assert np.array_equal(load("in.vti"), U)


@pytest.mark.parametrize("attributes, expected", [
    ('Direction="1 0 0 0 1 0 0 0 1"', U), ('Direction="-1 0 0 0 -1 0 0 0 1"', U[:, ::-1, ::-1]),
    ('Spacing="1 1 -2"', U[::-1]), ('Spacing="-1 1 1" Direction="-1 0 0 0 1 0 0 0 1"', U),
    ('Direction="0 1 0 1 0 0 0 0 1"', None)])
def test_a_vtis_axes_may_run_backwards(load, tmp_path, attributes, expected):
    (tmp_path / "in.vti").write_bytes(vti(U, "raw").replace(b"Whole", attributes.encode() + b" Whole"))
    assert np.array_equal(load("in.vti"), U if expected is None else expected)
    assert ("Direction" in load.said) == (expected is None)


def test_vti_arrays_are_chosen_by_name(load, tmp_path):
    other = '<DataArray type="Float32" Name="other" format="ascii">1</DataArray>'
    (tmp_path / "in.vti").write_bytes(vti(np.stack([U, -U, 2 * U], -1), "binary", name="v", more=other))
    assert np.array_equal(load("in.vti", field="v.z"), 2 * U)
    assert "no array named 'u'; it has 'other', 'v'" in load("in.vti", status=2)


def test_a_damaged_vti_is_refused(load, tmp_path):
    good = vti(U, "raw", packed=True)
    for damaged, cause in [(good[:-60], "damaged"), (good[:200], "XML is damaged"),
                           (good.replace(b'"2 6 2 5 2 4"', b'"0 999 0 999 0 999"'), "does not match"),
                           (good.replace(b"ZLib", b"LZ4"), "save it with zlib"),
                           (good.replace(b"ImageData", b"PolyData"), "only ImageData")]:
        (tmp_path / "in.vti").write_bytes(damaged)
        assert cause in load("in.vti", status=2)


def test_a_collection_lists_its_series_across_a_resume(twingrid, tmp_path):
    (tmp_path / "s.tg").write_text("grid 2 x 2 x 2\ntimestep 0.25\nfield u = 0\nequations { du/dt = 1 }\n")
    saving = ["--backend", "cpu", "--save", "u=a&b.pvd", "--save-every", 2]
    twingrid("run", "s.tg", "--steps", 4, "--checkpoint", "run.npz", *saving)
    twingrid("run", "--resume", "run.npz", "--steps", 3, *saving)
    entries = ElementTree.parse(tmp_path / "a&b.pvd").getroot()[0]
    assert [float(entry.get("timestep")) for entry in entries] == [0, 0.5, 1, 1.5, 1.75]
    for entry in entries:
        values = np.full(8, entry.get("timestep"), np.float32)
        assert values.tobytes() in (tmp_path / entry.get("file")).read_bytes()
    assert "needs --save-every" in twingrid("run", "s.tg", "--save", "u=u.pvd", status=2).stderr


def test_a_stack_of_pictures(load, tmp_path):
    (tmp_path / "ct").mkdir()
    (tmp_path / "ct" / "notes.txt").write_text("not a picture")
    for z, layer in enumerate(U):
        Image.fromarray(layer.astype(np.uint8)).save(tmp_path / "ct" / f"scan2_{z + 9}.png")
    for path in "ct", "ct/scan2_%d.png", "ct/*.png":
        assert load(path) * 255 == pytest.approx(U)
    load("ct", "--image", "ct/scan2_9.png", status=2)
    Image.new("L", (5, 5)).save(tmp_path / "ct" / "scan2_13.png")
    assert "'ct/scan2_13.png' follows 'ct/scan2_11.png'" in load("ct", status=2)
    (tmp_path / "ct" / "scan2_13.png").rename(tmp_path / "ct" / "scan2_12.png")
    assert "is 5 x 5, but" in load("ct", status=2)


@pytest.mark.parametrize("name", ["ct2024_{:03}_v2.png", "z{}_ch00.png", "{}1.png", "s1 ({}).png"])
def test_layers_go_by_the_number_that_changes(load, tmp_path, name):
    (tmp_path / "ct").mkdir()
    for z, layer in enumerate(U):
        Image.fromarray(layer.astype(np.uint8)).save(tmp_path / "ct" / name.format(z + 9))
    if name == "{}1.png":
        assert "'ct/101.png' follows 'ct/91.png'" in load("ct", status=2)
    else:
        assert load("ct") * 255 == pytest.approx(U)


def test_a_pattern_picks_one_of_two_stacks(load, tmp_path):
    (tmp_path / "ct").mkdir()
    for z, layer in enumerate(U):
        Image.fromarray(layer.astype(np.uint8)).save(tmp_path / "ct" / f"s{z:03}.png")
        Image.new("L", (5, 4)).save(tmp_path / "ct" / f"s{z:03}_mask.png")
    assert load("ct/s%03d.png") * 255 == pytest.approx(U)
    assert "'ct/s000.png' and 'ct/s000_mask.png' have the same number" in load("ct", status=2)


def test_a_tiffs_pages_are_layers(twingrid, load, tmp_path):
    def save(pages, **options):
        pages[0].save(tmp_path / "in.tif", save_all=True, append_images=pages[1:], **options)

    for kind, packing in (np.float32, None), (np.uint8, "tiff_lzw"):
        pages = [Image.fromarray(layer.astype(kind)) for layer in U]
        save(pages, compression=packing)
        assert np.array_equal(load("in.tif"), U) and not load.said
    assert np.array_equal(load("in.tif", grid="8 x 8"), U[0]) and "first of its 3 pages" in load.said
    assert "3 pages" in twingrid("run", "m.tg", "--load", "u=in.tif", "--save", "u=in.tif", status=2).stderr
    (tmp_path / "in.tif").rename(tmp_path / "old.tif")
    save([*pages[:2], pages[0]])
    twingrid("compare", "old.tif", "in.tif", status=1)
    whole = (tmp_path / "in.tif").read_bytes()
    (tmp_path / "in.tif").write_bytes(whole[:len(whole) * 2 // 3])
    assert "cut short" in load("in.tif", status=2)
    save([*pages, Image.new("L", (5, 5))])
    assert "page 4 is 5 x 5, but page 1 is 5 x 4" in load("in.tif", status=2)
    save(pages, description="ImageJ=1.54f\nimages=3\nchannels=3\n")
    assert "several channels" in load("in.tif", status=2)


def triangles_of(points):
    hull = ConvexHull(points)
    corners = hull.points[hull.simplices]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    inward = (normals * hull.equations[:, :3]).sum(1) < 0
    corners[inward] = corners[inward, ::-1]
    return corners


def box(low, high):
    return triangles_of(list(itertools.product(*zip(low, high))))


def binary_stl(triangles):
    records = b"".join(bytes(12) + np.float32(each).tobytes() + bytes(2) for each in triangles)
    return b"solid, though binary".ljust(80) + struct.pack("<I", len(triangles)) + records


def test_a_mesh_encloses_what_its_hull_does(load, tmp_path):
    points = np.float32(np.random.default_rng(3).normal(size=(40, 3)))  # along the grid's axes
    low, high = points.min(0), points.max(0)
    size = np.array([21, 30, 17])
    centres = (np.indices(size).T - (size - 1) / 2) / (size / (high - low)).min() + (low + high) / 2
    planes = ConvexHull(points).equations
    outside = (centres @ planes[:, :3].T + planes[:, 3]).max(-1)
    z_up, y_up = triangles_of(points[:, [0, 2, 1]] * [1, 1, -1]), triangles_of(points * [1, -1, -1])
    (tmp_path / "binary.stl").write_bytes(binary_stl(z_up))
    (tmp_path / "text.STL").write_text("solid a\n" + "".join(
        "facet normal 0 0 0\nouter loop\n" + "".join(f" vertex {x} {y} {z}\n" for x, y, z in each)
        + "endloop\nendfacet\n" for each in z_up) + "endsolid a\n")
    (tmp_path / "a.obj").write_text("".join(
        "".join(f"v {x} {y} {z}\n" for x, y, z in each) + "f -3/1 -2//1 -1 # one\n" for each in y_up))
    for name in "binary.stl", "text.STL", "a.obj":
        mask = load(name, "--size", "21x30x17")
        clear = abs(outside) > 2e-3
        assert np.array_equal(mask[clear], outside[clear] < 0) and mask.sum() > 500 and not load.said


def test_rays_through_edges_overlaps_and_holes(load, tmp_path):
    first, second = box([0, 0, 0], [5, 8, 8]), box([3, 2, 2], [8, 6, 6])  # diagonals pass through centres
    expected = np.zeros((8, 8, 8))
    expected[:, :, :5] = expected[2:6, 2:6, 3:] = 1
    (tmp_path / "m.stl").write_bytes(binary_stl([*first, *second]))
    assert np.array_equal(load("m.stl"), expected) and not load.said
    assert np.array_equal(load("m.stl", grid="8 x 8"), expected[4])
    (tmp_path / "m.stl").write_bytes(binary_stl([*first[1:], *second]))
    assert np.array_equal(load("m.stl"), expected) and "not closed" in load.said


@pytest.mark.parametrize("name, content, cause", [
    ("m.stl", binary_stl(box([0, 0, 0], [1, 1, 1]))[:-7], "cut short"),
    ("m.stl", binary_stl([np.eye(3)]), "not closed"),
    ("m.stl", binary_stl([np.full((3, 3), np.nan)]), "not finite"),
    ("m.obj", b"v 0 0 0\nf 1 2 3\n", "line 2: there is no vertex '2'"),
    ("m.obj", b"v 0 0 zero\n", "expected a coordinate"),
    ("m.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "is flat"),
    ("m.obj", b"", "no triangles")], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_mesh_is_refused(load, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in load(name, status=2)


def test_what_exporters_add_to_a_mesh_is_accepted(load, tmp_path):
    cube = box([0, 0, 0], [1, 1, 1])
    (tmp_path / "m.stl").write_bytes(binary_stl(cube) + b"\r\n")
    assert load("m.stl").all()
    (tmp_path / "m.stl").write_bytes(binary_stl(cube) + bytes(50))  # a triangle that the count leaves out
    load("m.stl", status=2)
    text = "".join("".join(f"v {x} {y} \\\r\n{z}\r\n" for x, y, z in each) + "f -3 \\\r\n -2\\\r\n -1\r\n"
                   for each in cube)
    (tmp_path / "m.obj").write_text("# from C:\\models\\\n" + text)
    assert load("m.obj").all()
    (tmp_path / "m.obj").write_text(text + "f 1 2 0\n")
    assert "line 109: there is no vertex '0'" in load("m.obj", status=2)


def test_parts_that_are_thinner_than_a_cell_are_not_lost_in_silence(load, tmp_path):
    body, wing = box([0, 6, 0], [16, 10, 4]), box([5, 0, 2.1], [11, 16, 2.4])
    (tmp_path / "m.stl").write_bytes(binary_stl([*body, *wing]))
    assert load("m.stl", "--size", "16x16x16").sum() == 256
    assert "30% of its surface is on parts thinner than a cell" in load.said  # 144 of 480 faces
    assert load("m.stl", "--size", "64x64x64").any((1, 2)).all() and not load.said
