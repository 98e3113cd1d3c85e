"""The Python module, its notebook and its page of the manual."""
import ast
import gc
import io
import json
import os
import re
import signal
import threading

import numpy as np
import pytest
from PIL import Image
from scipy.optimize import OptimizeWarning, curve_fit

from conftest import ROOT
from header import tg

COUNTER = """\
grid 5 x 3
param rate = 1
param mode = up in [up, down]
preset quick { rate = 10 }
field h = 0
pass count { h' = h + (mode == up ? rate : -rate) }
brush mark { h' = stroke < 0.5 ? 100 : h }
"""


@pytest.fixture
def counter():
    return tg.Simulation(tg.Model.from_source(COUNTER), backend="cpu")


@pytest.mark.parametrize("backend", ["cpu", "fragment", "compute"])
def test_the_hash_and_fields_are_the_command_lines(twingrid, backend):
    expected = twingrid.json("run", "gray-scott", "--size", "48x32", "--preset", "worms", "--set",
                             "kill=0.0601",
                             "--seed", 9, "--steps", 100, "--backend", "cpu", "--save", "b=b.npy")
    with tg.Simulation("gray-scott", size=(48, 32), preset="worms", params={"kill": 0.0601}, seed=9,
                       backend=backend) as sim:
        assert sim.step(100).hash == expected["hash"]
        assert (sim.backend, sim.steps, sim.seed, sim.size) == (backend, 100, 9, (48, 32))
        assert np.array_equal(sim["b"], np.load(twingrid.folder / "b.npy"))
    with pytest.raises(tg.InputError, match="closed"):
        sim.step()


def test_parameters_presets_brushes_and_reset(counter):
    gc.collect()  # the simulation alone keeps its model
    counter.apply_preset("quick")
    counter.params["mode"] = "down"
    counter.brush("mark", (4, 0))
    assert dict(counter.params) == {"rate": 10, "mode": 1} and "speed" not in counter.params
    assert counter.step(2)["h"][0].tolist() == [-20, -20, -20, -20, 80]
    counter.reset(seed=4)
    assert (counter.steps, counter.seed, counter["h"].any()) == (0, 4, False)
    assert "impulse" in tg.shipped_models() and list(counter) == ["h"] and counter.model.presets == ("quick",)


def test_any_array_of_the_right_shape_is_a_field(counter):
    values = np.arange(15).reshape(5, 3).T[::-1].astype(">f8", order="K")
    counter["h"] = values
    assert np.array_equal(counter["h"], values)
    counter["h"] = 2
    assert np.array_equal(counter["h"], np.full((3, 5), 2))
    assert np.array_equal(tg.Simulation(counter.model, load={"h": values.T}, backend="cpu")["h"], values.T)
    with pytest.raises(ValueError, match="read-only"):
        counter["h"][0, 0] = 1


def test_files_and_checkpoints(twingrid, counter, tmp_path):
    counter.step(3).checkpoint(tmp_path / "run.npz")
    resumed = tg.Simulation.resume(tmp_path / "run.npz", backend="cpu").step(2)
    assert resumed.hash == twingrid.json("run", "--resume", "run.npz", "--steps", 2, "--backend",
                                         "cpu")["hash"]
    resumed.save("h", tmp_path / "h.csv")
    assert np.array_equal(tg.read_field(tmp_path / "h.csv"), np.full((3, 5), 5))

    Image.fromarray(np.array([[[128, 0, 0], [143, 160, 64]]], "u1")).save(tmp_path / "tile.png")
    terrain = tg.Model.from_source("grid 1 x 1\nfield z as elevation = 0")
    assert tg.Simulation(terrain, load={"z": tmp_path / "tile.png"},
                         backend="cpu")["z"].tolist() == [[0, 4000.25]]


@pytest.mark.parametrize("mistake, message", [
    (lambda sim: sim["hh"], "no field named 'hh'; did you mean 'h'?"),
    (lambda sim: sim.params.__setitem__("rat", 1), "did you mean 'rate'?"),
    (lambda sim: sim.params.__setitem__("mode", "left"), "choose from up, down"),
    (lambda sim: sim.__setitem__("h", np.zeros((5, 3))), "has shape (3, 5), not (5, 3)"),
    (lambda sim: sim.__setitem__("h", np.nan), "not finite"),
    (lambda sim: sim.__setitem__("h", np.zeros((3, 5), complex)), "is real"),
    (lambda sim: sim.step(-1), "steps must be from 0"),
    (lambda sim: sim.step(2.5), "steps must be a whole number"),
    (lambda sim: sim.__setitem__("h", np.ma.masked_equal(np.eye(3, 5), 1)), "filled()"),
    (lambda sim: tg.Simulation(sim.model, load={"h": 1}), "assign it afterwards"),
    (lambda sim: sim.render().save("h.jpg"), "saved as .png"),
    (lambda sim: sim.params.update({"rate": 2}, rat=1), "did you mean 'rate'?"),
    (lambda sim: sim.compare(1), "nothing to compare"),
    (lambda sim: sim["h\0h"], "NUL"),
    (lambda sim: tg.Simulation(sim.model, size=(2**32 + 5, 3)), "a side must be"),
    (lambda sim: tg.Simulation(sim.model, backend="cuda"), "choose from auto"),
    (lambda sim: tg.Simulation("absent.tg"), "absent.tg")])
def test_a_mistake_raises_with_its_cause(counter, mistake, message):
    with pytest.raises(tg.InputError, match=re.escape(message)):
        mistake(counter)


def test_a_bad_model_or_device_raises():
    with pytest.raises(tg.InputError, match="waves.tg:2:11: error") as caught:
        tg.Model.from_source("grid 2 x 2\nfield h = depht", "waves.tg")
    assert (caught.value.line, caught.value.column) == (2, 11)
    with pytest.raises(tg.Error, match="no such card"):
        tg.Simulation("impulse", device="no such card")


def test_a_comparison_passes_and_finds_a_planted_fault(twingrid):
    report = tg.Simulation("impulse").compare(50)
    assert report and report.details["verdict"] == "pass" and report.details["backend"] != "cpu"
    moved = tg.Simulation("impulse").step(7)
    assert moved.compare(3) and moved.hash == tg.Simulation("impulse", backend="cpu").step(10).hash
    faulty = (ROOT / "models/impulse.tg").read_text().replace("4 * h", "3 * h")
    (twingrid.folder / "faulty.tg").write_text(faulty)
    shader = twingrid("emit", "faulty.tg").stdout
    report = tg.Simulation("impulse", shaders={"wave": shader}).compare(50)
    mismatch = report.details["first_mismatch"]
    assert not report and (mismatch["step"], mismatch["x"], mismatch["y"]) == (1, 2, 2)


def test_a_check_finds_an_overflow(counter):
    counter.params["rate"] = 1e38
    report = counter.check(100)
    assert not report and "step 4" in report.message


@pytest.mark.parametrize("backend", ["cpu", "fragment", "compute"])
def test_stepping_refuses_a_state_that_is_not_finite(backend):
    model = tg.Model.from_source("grid 5 x 3\nfield g = 0\nfield h = x == 3 && y == 2\n"
                                 "pass grow { h' = h * 1e10 }")
    sim = tg.Simulation(model, backend=backend).step(3e0)
    with pytest.raises(tg.StateError, match="by step 4: 'h' is inf at x 3, y 2"):
        sim.step()
    assert sim["h"][2, 3] == np.inf
    sim.reset()
    assert sim.step(3).steps == 3


def test_a_saved_field_has_the_models_spacing(twingrid):
    (twingrid.folder / "m.tg").write_text("grid 8 x 2\nparam l = 1\nspacing l / width, 3\nfield h = x")
    twingrid("run", "m.tg", "--set", "l=2", "--save", "h=program.vti")
    tg.Simulation(twingrid.folder / "m.tg", params={"l": 2}).save("h", twingrid.folder / "module.vti")
    saved = (twingrid.folder / "module.vti").read_bytes()
    assert b'Spacing="0.25 3 1"' in saved and saved == (twingrid.folder / "program.vti").read_bytes()


def test_the_picture_is_the_command_lines(twingrid):
    twingrid("run", "impulse", "--backend", "cpu", "--image", "view.png", "--frame", "20x10", "--view", "v",
             "--colours", "magma", "--range=-1..1")
    sim = tg.Simulation("impulse", backend="cpu").step()
    picture = sim.render("v", size=(20, 10), colours="magma", limits=(-1, 1))
    assert np.array_equal(picture.pixels, Image.open(twingrid.folder / "view.png").convert("RGBA"))
    assert np.array_equal(Image.open(io.BytesIO(sim._repr_png_())), sim.render().pixels)


@pytest.mark.parametrize("method", ["step", "check"])
def test_ctrl_c_stops_a_long_run_between_steps(counter, method):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        getattr(counter, method)(10**15)
    signal.signal(signal.SIGINT, previous)
    assert counter.step()["h"][0, 0] == min(counter.steps, 2**24)


def run_cells(cells):
    """As a notebook does: in one namespace, giving the value of each cell's last expression."""
    namespace, shown = {}, []
    for cell in cells:
        tree = ast.parse(cell)
        last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, "cell", "exec"), namespace)
        shown.append(last and eval(compile(ast.Expression(last.value), "cell", "eval"), namespace))
    return namespace, shown


@pytest.mark.unsanitized
def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = json.loads((ROOT / "examples/sweep.ipynb").read_text())
    namespace, shown = run_cells("".join(cell["source"])
                                 for cell in notebook["cells"] if cell["cell_type"] == "code")
    pictures = [Image.open(io.BytesIO(value._repr_png_())) for value in shown if hasattr(value, "_repr_png_")]
    assert len(pictures) == 2 and all(np.asarray(picture)[..., :3].std() > 10 for picture in pictures)
    cover = list(namespace["cover"].values())
    assert cover == sorted(cover, reverse=True) and cover[0] > 0.5 > cover[-1]
    assert shown[-1].passed


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    names = run_cells(blocks)[0]
    assert names["report"].passed and names["fit"].x == pytest.approx([0.17], abs=1e-6)
    # The trap that the page warns of, and its other cure.
    with pytest.warns(OptimizeWarning):
        stuck = curve_fit(lambda _, rate: names["simulate"](rate), [0], names["measured"], [0.1])[0]
    cured = curve_fit(lambda _, rate: names["simulate"](rate), [0], names["measured"], [0.1], epsfcn=1e-6)[0]
    assert stuck == [0.1] and cured == pytest.approx([0.17], abs=1e-6)


def test_a_models_warning_is_issued():
    with pytest.warns(SyntaxWarning, match="model:2:11: warning: comparisons do not chain"):
        tg.Model.from_source("grid 8 x 1\nfield h = 2 < x < 5")


def test_shaders_come_from_paths_turn_over_and_resume(tmp_path):
    shader = tmp_path / "rows.frag"
    shader.write_text("#version 300 es\nprecision highp float;\nout vec4 next;\n"
                      "void main() { next = vec4(floor(gl_FragCoord.y)); }\n")
    sim = tg.Simulation(tg.Model.from_source(COUNTER), shaders={"count": shader})
    assert list(sim.step()["h"][:, 0]) == [0, 1, 2]
    sim.checkpoint(tmp_path / "run.npz")
    later = tg.Simulation.resume(tmp_path / "run.npz", shaders={"count": shader.read_text()}, y_up=True)
    assert list(later.step()["h"][:, 0]) == [2, 1, 0]


def test_slips_are_refused(counter):
    with pytest.raises(AttributeError, match="rate"):
        counter.rate = 2
    with pytest.raises(tg.InputError, match="Model.from_source"):
        tg.Simulation(COUNTER)
    for slip in (lambda: counter.brush("mark", 1, 2), lambda: counter.brush("mark", (1, 2, 3), (4,)),
                 lambda: counter.render(limits=(1,)), lambda: counter.render(size=64),
                 lambda: tg.Simulation("impulse", size="64x64")):
        with pytest.raises(tg.InputError, match="two numbers"):
            slip()


def test_a_shader_stays_in_a_checkpoint_and_has_no_verdict_before_it_runs(tmp_path):
    source = "grid 2 x 2\nfield h = 0\nevery 5, last { pass p { h' = 1 } }"
    sim = tg.Simulation(tg.Model.from_source(source), shaders={"p": "void main() { gl_FragColor.r = 7.; }"})
    report = sim.compare(4)
    assert not report and report.details["verdict"] is None and "never ran" in report.message
    sim.checkpoint(tmp_path / "run.npz")
    for shaders, value in (None, 7), ({"p": None}, 1):
        resumed = tg.Simulation.resume(tmp_path / "run.npz", shaders=shaders)
        resumed.step(1)
        assert (resumed["h"] == value).all()


def test_an_animation_holds_each_frame_at_its_step():
    sim, beside = (tg.Simulation("impulse", backend="cpu") for _ in range(2))
    movie = Image.open(io.BytesIO(sim.play(6, frames=3, rate=10, limits=(-1, 1))._repr_png_()))
    assert (movie.n_frames, movie.info["duration"], sim.steps) == (3, 100, 6)
    for frame in range(3):
        movie.seek(frame)
        assert np.array_equal(movie, beside.render(limits=(-1, 1)).pixels)
        beside.step(3)


def test_the_kind_of_cpu_code_can_be_chosen():
    model = tg.Model.from_source("grid 20 x 3\nfield u = 0\npass p { u' = u[1, 0] + x }")
    slow, quick = (tg.Simulation(model, backend="cpu", cpu_code=kind).step(3)
                   for kind in ("interpreter", "native"))
    assert (slow.native_share, quick.native_share, slow.hash) == (0, 1, quick.hash)
