"""Desktop OpenGL in place of OpenGL ES. Mesa can pretend to be an older driver, and the tests use that."""
import numpy as np
import pytest
from PIL import Image

NO_ES = {"MESA_GLES_VERSION_OVERRIDE": "2.0"}
# Like macOS's driver, this one reads no GLSL ES 3.
OLD = {**NO_ES, "MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330",
       "MESA_EXTENSION_OVERRIDE": "-GL_ARB_ES3_compatibility -GL_ARB_ES3_1_compatibility"
                                  " -GL_ARB_ES3_2_compatibility"}


@pytest.fixture(autouse=True)
def only_on_mesa(twingrid, monkeypatch):
    monkeypatch.delenv("TWINGRID_GL", raising=False)
    if "llvmpipe" not in twingrid.json("run", "impulse", "--backend", "fragment")["device"]:
        pytest.skip("only Mesa can pretend to be another driver")


@pytest.mark.parametrize("env, api, backends", [
    ({}, "OpenGL ES 3.", 2), ({"TWINGRID_GL": "desktop"}, "OpenGL 4.", 2), (NO_ES, "OpenGL 4.", 2),
    (OLD, "OpenGL 3.3", 1)], ids=["es", "chosen", "no-es", "old"])
def test_the_best_api_runs_exactly_and_is_named(twingrid, env, api, backends):
    probe = twingrid.json("probe", "--quick", env=env)
    assert probe["api"].startswith(api) and probe["backend"] == ("fragment", "compute")[backends - 1]
    report = twingrid.json("--readback-compare", "gray-scott", "--size", "40x33", "--steps", 9, env=env)
    assert report["verdict"] == "pass" and report["api"] == probe["api"]
    assert probe["api"] in twingrid("run", "impulse", "--backend", "fragment", env=env).stdout
    assert twingrid.json("run", "impulse", "--backend", "cpu", env=env)["api"] is None


@pytest.mark.parametrize("env, backend, status, message", [
    ({"TWINGRID_GL": "vulkan"}, "auto", 2, "'es' or 'desktop', not 'vulkan'"),
    ({**NO_ES, "TWINGRID_GL": "es"}, "fragment", 3, "(TWINGRID_GL=es) is needed"),
    ({**OLD, "MESA_GL_VERSION_OVERRIDE": "3.2"}, "fragment", 3, "OpenGL 3.3 is needed"),
    ({**OLD, "MESA_EXTENSION_OVERRIDE": "-GL_ARB_texture_storage"}, "fragment", 3, "without GL_ARB_texture"),
    (OLD, "compute", 3, "OpenGL 4.3")], ids=["unknown", "absent", "too-old", "extension", "compute"])
def test_what_is_missing_is_named(twingrid, env, backend, status, message):
    assert message in twingrid("run", "impulse", "--backend", backend, env=env, status=status).stderr


def test_a_refused_api_leaves_no_error_behind(twingrid):
    (twingrid.folder / "nan.tg").write_text("grid 4 x 4\nfield h = 0\npass p { h' = 1 / h }\n")
    assert "context" not in twingrid("--readback-compare", "nan.tg", "--steps", 1, env=NO_ES, status=1).stderr


@pytest.mark.parametrize("env", [NO_ES, OLD], ids=["untouched", "translated"])
def test_a_users_shader_still_sees_glsl_es(twingrid, env):
    (twingrid.folder / "es.frag").write_text(
        "#version 300 es\nprecision highp float;\nout vec4 c;\nvoid main() {\n#ifdef GL_ES\n"
        "c = vec4(__VERSION__, unpackHalf2x16(uint(gl_FragCoord.x) << 10), 1);\n#endif\n}\n")
    report = twingrid.json("--readback-compare", "es.frag", "--as-written", "--size", "8x8", "--steps", 2,
                           env=env)
    assert report["verdict"] == "pass"


@pytest.mark.unsanitized
@pytest.mark.parametrize("model", ["pool", *(pytest.param(name, marks=pytest.mark.long) for name in (
    "flow", "rain", "splash", "smoke-3d", "gray-scott-3d"))])
def test_a_scene_looks_the_same(twingrid, model):
    twingrid("run", model, "--backend", "cpu", "--steps", 2, "--checkpoint", "state.npz")

    def picture(env):
        twingrid("run", "--resume", "state.npz", "--backend", "cpu", "--steps", 0, "--image", "a.png",
                 "--frame", "96x64", env=env)
        return np.asarray(Image.open(twingrid.folder / "a.png"), int)
    expected = picture({})
    for env in (NO_ES, OLD):
        assert np.abs(picture(env) - expected).max() <= 2
