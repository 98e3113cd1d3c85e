"""Shaders as models: each host's rules, against values worked out by hand."""
import json
import subprocess

import numpy as np
import pytest
from PIL import Image

SMALL = ["--size", "4x3", "--backend", "cpu"]
API_IDS, SITE_IDS = [257, 258, 259, 260], ["4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"]


def main_image(body):
    return f"void mainImage(out vec4 c, in vec2 p) {{\n{body}\n}}\n"


def toy(passes, site=False):
    """Each pass is its tab, its code, and for each channel a buffer's letter or an input's type."""
    ids = SITE_IDS if site else API_IDS

    def channel(number, what):
        is_buffer = len(what) == 1
        return {"channel": number, "id": ids["ABCD".index(what)] if is_buffer else 30 + number,
                "type" if site else "ctype": "buffer" if is_buffer else what,
                "filepath" if site else "src": f"/media/{what}.jpg",
                "sampler": {"filter": "nearest", "wrap": "clamp", "vflip": "true"}}

    listed = [{"name": "renamed", "type": "buffer" if len(tab) == 1 else tab, "code": code,
               "inputs": [channel(*each) for each in enumerate(inputs)],
               "outputs": [{"id": ids["ABCD".index(tab)], "channel": 0}] if len(tab) == 1 else []}
              for tab, code, *inputs in passes]
    shader = {"info": {"name": "A test"}, "renderpass": listed}
    return json.dumps([shader] if site else {"Shader": shader})


def write(twingrid, **files):
    for name, text in files.items():
        path = twingrid.folder / name.replace("__", "/").replace("_", ".")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


def run(twingrid, model, fields, *options, steps=1):
    saves = [word for field in fields.split() for word in ("--save", f"{field}={field}.npy")]
    result = twingrid("run", model, *SMALL, "--steps", steps, *saves, *options)
    return *(np.load(twingrid.folder / f"{field}.npy") for field in fields.split()), result.stderr


def test_a_sampler_of_a_shadertoys_own_reads_the_first_channel(twingrid):
    write(twingrid, t_json=toy([("common", "uniform sampler2D mine;\n"),
                                ("A", main_image("c.x = texelFetch(mine, ivec2(p), 0).x + 1.;"), "A")]))
    assert (run(twingrid, "t.json", "A.x", steps=3)[0] == 3).all()


@pytest.mark.parametrize("site", [False, True])
def test_buffers_run_in_order_and_the_image_shows_the_last_frame(twingrid, site):
    write(twingrid, t_json=toy([
        ("image", main_image("c = vec4(AT(0).x / 255., float(iFrame) / 255., p.y > 2., 1);"), "A"),
        ("common", "#define AT(n) texelFetch(iChannel##n, ivec2(p), 0)\n"),
        ("C", main_image("c.xy = vec2(AT(0).x + 1., AT(1).x);"), "C", "A"),
        ("A", main_image("c = vec4(10. * AT(0).x, p.y, iTime, iChannelResolution[0].x);"), "C")], site))
    a, rows, time, width, lagging, alpha, _ = run(twingrid, "t.json", "A.x A.y A.z A.w C.y C.w",
                                                  "--image", "i.png", steps=3)
    assert (a == 30).all() and (lagging == 20).all() and (alpha == 1).all() and (width == 4).all()
    assert rows[:, 0].tolist() == [2.5, 1.5, 0.5] and (time == np.float32(2) / np.float32(60)).all()
    picture = np.array(Image.open(twingrid.folder / "i.png"))
    assert picture[:, 0, :3].tolist() == [[30, 2, 255], [30, 2, 0], [30, 2, 0]]


def test_the_mouse_and_the_keys_are_parameters_that_a_recording_sets(twingrid):
    rows = ", ".join(f"texelFetch(iChannel1, ivec2(65, {row}), 0).x" for row in range(3))
    write(twingrid, t_json=toy([("A", main_image(f"c = texture(iChannel0, p) + vec4({rows}, iMouse.x);"),
                                 "A", "keyboard")]),
          r_txt="twingrid recording 1\nsize 4 x 3\nat 1 set key2 65\nat 4 set key2 0\nat 6 set key1 65\n"
                "at 7 set iMouse.x 3\nend\n")
    *sums, _ = run(twingrid, "t.json", "A.x A.y A.z A.w", "--replay", "r.txt", steps=8)
    assert [each[0, 0] for each in sums] == [5, 2, 5, 3]  # held, pressed, toggled, and the mouse


def test_a_stand_in_is_announced_and_a_loaded_picture_keeps_its_own_size(twingrid):
    body = "c = vec4(texelFetch(iChannel0, ivec2(0), 0).gb, iChannelResolution[0].xy);"
    write(twingrid, t_json=toy([("A", main_image(body), "texture")]))
    width, said = run(twingrid, "t.json", "A.z")
    assert (width == 256).all() and "a generated picture stands in for iChannel0" in said
    pixels = np.zeros((2, 7, 3), np.uint8)
    pixels[1, 0] = 0, 255, 51
    Image.fromarray(pixels).save(twingrid.folder / "p.png")
    *values, said = run(twingrid, "t.json", "A.x A.y A.z A.w", "--load", "iChannel0=p.png",
                        "--checkpoint", "c.npz")
    assert [each[0, 0] for each in values] == [1, np.float32(0.2), 7, 2] and not said
    twingrid("run", "--resume", "c.npz", "--steps", 1, "--backend", "cpu", "--save", "A.z=again.npy")
    assert (np.load(twingrid.folder / "again.npy") == 7).all()


BLACK = main_image("c = texture(iChannel0, p);")


@pytest.mark.parametrize("name, text, cause", [
    ("t.json", toy([("image", BLACK), ("sound", "")]), "a sound pass"),
    ("t.json", toy([("image", BLACK), ("cubemap", "")]), "cube-map"),
    ("t.json", toy([("image", BLACK, "video")]), "t.json, Image:2:13: error: iChannel0 is a video"),
    ("t.json", toy([("common", "\n\nint i = 1.;"), ("B", BLACK)]), "t.json, Common:3:"),
    ("t.json", toy([("A", BLACK), ("A", BLACK)]), "a second pass for Buffer A"),
    ("t.json", toy([("A", BLACK)])[:-9], "cut short"),
    ("t.json", '{"Error": "Shader not found"}', "Shader not found"),
    ("t.json", "[" * 100, "nested deeper"),
    ("t.fs", '/*{"INPUTS": [{"NAME": "a;b", "TYPE": "float"}]}*/', "needs a name"),
    ("t.fs", '/*{"PASSES": [{"TARGET": "b", "WIDTH": "$TIME"}]}*/ void main() {}', "may depend only on"),
    ("t.frag", "varying vec2 a, b;\nvoid main() { gl_FragColor = vec4(a, b); }", "--vertex"),
    ("t.frag", "void main() { gl_FragColor = vec4(1u); }", "--define THREE_JS"),
    ("t.frag", '#include "absent.glsl"', "no file 'absent.glsl'")])
def test_what_cannot_run_is_refused_with_its_cause(twingrid, name, text, cause):
    (twingrid.folder / name).write_text(text)
    assert cause in twingrid("run", name, *SMALL, status=2).stderr


ISF = """/*{"INPUTS": [{"NAME": "gain", "TYPE": "float", "DEFAULT": 0.3, "MIN": 0, "MAX": 2},
  {"NAME": "mode", "TYPE": "long", "VALUES": [0, 1], "LABELS": ["plain", "twice"]},
  {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0.5, 0, 1]}],
 "PASSES": [{"TARGET": "total", "PERSISTENT": true, "FLOAT": true, "WIDTH": "$WIDTH / 2", "HEIGHT": 1},
  {"TARGET": "bytes", "PERSISTENT": true}]}*/
varying float across;
void main() {
  vec4 before = IMG_THIS_PIXEL(total);
  gl_FragColor = PASSINDEX == 0 ? vec4(before.x + gain * float(mode + 1), RENDERSIZE.x, across, tint.g)
                                : vec4(gain, 7.0, 0.0, 1.0);
}"""
ISF_VERTEX = "varying float across;\nvoid main() { isf_vertShaderInit(); across = 8. * isf_FragNormCoord.x; }"


def test_isf_has_its_inputs_sizes_depths_and_vertex_shader(twingrid):
    write(twingrid, t_fs=ISF, t_vs=ISF_VERTEX)
    total, width, across, green, byte, clamped, _ = run(
        twingrid, "t.fs", "total.x total.y total.z total.w bytes.x bytes.y", "--set", "mode=twice",
        "--set", "gain=0.25", steps=3)
    assert total.tolist() == [[1.5, 1.5]] and across.tolist() == [[2, 6]]
    assert (width == 2).all() and (green == 0.5).all()
    assert byte.shape == (3, 4) and (byte == np.float32(64) / np.float32(255)).all() and (clamped == 1).all()


LONE = {"t_frag": """precision mediump float;
#include "lib/gain.glsl"
uniform sampler2D previous;
uniform vec2 wind; // = 3, 4 in 0 .. 10
uniform float rate;
varying vec2 left;
void main() { gl_FragColor = vec4(texture2D(previous, left).x + gain(rate), wind, gl_FragCoord.x); }
""", "lib__gain_glsl": '#include "../lib/once.glsl"\n#include "once.glsl"\n'
                       "float gain(float x) { return x * K; }",
        "lib__once_glsl": "#pragma once\nconst float K = float(SCALE);",
        "quad_vert": "uniform vec2 texelSize;\nvarying vec2 left;\n"
                     "void main() { left = uv - vec2(texelSize.x, 0); gl_Position = vec4(position, 1); }"}
LONE_OPTIONS = ["--define", "SCALE=2", "--vertex", "quad.vert"]


def test_a_lone_shader_takes_its_files_into_a_checkpoint(twingrid):
    write(twingrid, **LONE)
    assert "'rate' is 0 until you set it" in run(twingrid, "t.frag", "", *LONE_OPTIONS)[0]
    options = [*LONE_OPTIONS, "--set", "rate=1.5"]
    total, wind, said = run(twingrid, "t.frag", "A.x A.z", *options, "--checkpoint", "c.npz", steps=2)
    assert (total == 6).all() and (wind == 4).all() and not said
    whole = twingrid.json("run", "t.frag", *SMALL, *options, "--steps", 5)["hash"]
    for path in [*twingrid.folder.glob("lib/*"), twingrid.folder / "quad.vert"]:
        path.unlink()
    assert twingrid.json("run", "--resume", "c.npz", "--steps", 3, "--backend", "cpu")["hash"] == whole


def test_our_own_language_keeps_its_meaning_under_any_name(twingrid):
    write(twingrid, m_glsl='title "void main"\ngrid 2 x 2\nfield u = 1\npass p { u\' = u }\n')
    assert (run(twingrid, "m.glsl", "u")[0] == 1).all()
    assert "is for a shader" in twingrid("run", "m.glsl", "--define", "X", status=2).stderr


def as_written(twingrid, body, *options, status=0):
    write(twingrid, w_frag=main_image(body))
    return twingrid.json("--readback-compare", "w.frag", "--as-written", "--size", "13x7", "--steps", 2,
                         *options, status=status)


def test_as_written_tells_rounding_from_a_fault(twingrid):
    chaotic = "float h = fract(sin(dot(p, vec2(12.9898, 78.233))) * 43758.5453); c.xy = vec2(h, h > .5);"
    counts = as_written(twingrid, chaotic)["as_written"]
    assert counts["examined"] == counts["suspect"] > 0
    strict = as_written(twingrid, chaotic, "--tolerance", 0, status=1)["first_mismatch"]
    assert [hint["kind"] for hint in strict["hints"]] == ["rounding"]
    assert as_written(twingrid, "c.x = 1e6 * exp(p.x / 7.);", "--relative", 1e-4)["largest_difference"] > 1e-4

    # No driver has the power of a negative number.
    fault = as_written(twingrid, chaotic + "c.z = pow(iFrame == 1 && p.y < 1. ? 3. - p.x : 1., 3. + 0. * h"
                       " + float(iFrame - 1));", status=1)["first_mismatch"]
    assert [fault[key] for key in ("step", "pass", "field", "x", "y")] == [2, "A", "A.z", 3, 6]
    assert [hint["kind"] for hint in fault["hints"]] == ["not_rounding"]


@pytest.mark.parametrize("body", [
    "c = iFrame == 0 ? vec4(int(p.x + p.y) & 1) : texture(iChannel0, (p + vec2(1, 0)) / iResolution.xy);",
    # A product that underflows in one order, a sum that cancels, and a NaN beside a filtered texel.
    "float t = 1e-14 * p.x, s = 1e-13 * p.y, n = s * s * 1e3; c.x = t * s * s * 1e3 / n;",
    "float t = texelFetch(iChannel0, ivec2(p), 0).x; c.x = iFrame == 0 ? p.x * 1e-6 + .25 : t - .25 + 9e-9;",
    "float t = texture(iChannel0, vec2(.5)).x;"
    "c.x = iFrame == 0 ? uintBitsToFloat(p.x == 7.5 ? 0x7fc00000u : 0u) : float(t < 1.);",
    "float t = exp2(-2. * p.x) * p.y / 8.; c = vec4(tanh(t), asin(t), sinh(t), asinh(t) + atanh(t));",
])
def test_as_written_allows_for_a_drivers_filter_and_its_errors_near_zero(twingrid, body):
    assert as_written(twingrid, body)["as_written"]["examined"]


def test_as_written_allows_one_level_of_a_mipmap_for_a_square_of_fragments(twingrid):
    body = "c = texture(iChannel0, p / 64. + vec2(int(p.y) % 2 * int(p.x)) / 9.);"
    text = toy([("A", main_image(body), "texture"), ("image", main_image("c = vec4(0);"))])
    write(twingrid, t_json=text.replace("nearest", "mipmap"))
    twingrid("--readback-compare", "t.json", "--as-written", "--size", "8x4", "--steps", 1)


@pytest.mark.parametrize("source", [
    "float unused() { return iDate.w + iChannelTime[1] + texture(iChannel2, iMouse.xy).x; }\n"
    "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }",
    "void main() { gl_FragColor = vec4(dot(gl_FragCoord.xy, gl_FragCoord.xy) / 1e5); }",
    "void main() { gl_FragData[0] = gl_FragCoord; gl_FragData[0] *= 1.0001; }",
])
def test_as_written_declares_all_that_the_text_names_and_in_32_bits(twingrid, source):
    write(twingrid, w_frag=source)
    twingrid("--readback-compare", "w.frag", "--as-written", "--size", "5x3", "--steps", 1,
             "--relative", 1e-6)


def test_the_fence_of_a_drop_in_needs_no_setting(twingrid):
    write(twingrid, w_frag=main_image("c.x = p.x / 3.;"))
    write(twingrid, exact_frag=twingrid("emit", "w.frag", "--drop-in").stdout)
    assert not twingrid("run", "exact.frag", "--size", "2x2", "--steps", 1, "--backend", "cpu").stderr


def test_as_written_takes_included_files_and_vertex_shaders(twingrid):
    write(twingrid, t_fs=ISF, t_vs=ISF_VERTEX, **LONE)
    for model in ["t.frag", *LONE_OPTIONS, "--set", "rate=1"], ["t.fs"]:
        assert "PASS" in twingrid("--readback-compare", *model, "--as-written", "--size", "4x4", "--steps", 3,
                                  "--tolerance", 1e-5).stdout


def test_as_written_draws_a_quad_for_a_vertex_shader_that_clamps(twingrid):
    write(twingrid, q_frag="varying vec2 left; void main() { gl_FragColor = left.xyxy; }",
          q_vert="attribute vec2 position; varying vec2 left;\n"
                 "void main() { gl_Position = vec4(position, 0, 1); left = clamp(position - .1, -1., 1.); }")
    twingrid("--readback-compare", "q.frag", "--as-written", "--size", "5x3", "--steps", 1,
             "--tolerance", 1e-5)


def test_the_examples_give_one_hash_and_have_no_fault(twingrid):
    folder = twingrid.root / "examples/shaders"
    report = subprocess.run([twingrid.root / "tools/shaders", folder, "--program", twingrid.path,
                             "--steps", "4",
                             "--backends", "cpu,fragment,compute", "--as-written"],
                            capture_output=True, text=True, check=True).stdout
    assert report.count("3 of 3 ran") == 4 and "; 3 pass" in report, report
    for shader in folder.iterdir():
        twingrid("check", shader, "--size", "64x36", "--steps", 20)


def test_a_choice_between_zero_and_minus_one_keeps_the_sign_of_its_zero(twingrid):
    write(twingrid, z_frag="""void mainImage(out vec4 colour, in vec2 at) {
      if (at.x < 2.) colour = texelFetch(iChannel0, ivec2(0), 0);
      else if (at.x < 3.) colour = vec4(0);
      else colour = vec4(-1);
    }""")
    run = "z.frag", "--size", "5x1", "--steps", 1
    wanted = twingrid.json("run", *run, "--backend", "cpu")["hash"]
    assert twingrid.json("--readback-compare", *run)["hash"] == wanted


@pytest.mark.parametrize("backend", ["fragment", "compute"])
@pytest.mark.parametrize("length, spelling", [(40, "= uint[40](0x"), (301, "= uvec4[76](uvec4(0x")])
def test_a_table_is_written_once_and_a_long_array_starts_at_zero(twingrid, backend, length, spelling):
    numbers = np.arange(length) * 0.37 - 1
    listed = ", ".join(f"{number:.2f}" for number in numbers)
    write(twingrid, t_frag=main_image(f"""const float t[{length}] = float[]({listed});
        const bool b[8] = bool[](true, false, false, true, true, true, false, false);
        int i = int(p.x), k[8] = int[](1, -2, 3, 4, 5, 6, 7, 8), late[8] = k;
        int early = late[i % 8];
        late[2] = 9;
        float a[100];
        for (int j = 0; j < i % 7; j++) a[j * i % 100] += 1.;
        c = vec4(t[i], b[i % 8] ? k[i % 8] : 0, early + late[(i + 1) % 8], a[i % 100]);"""))
    twingrid("--readback-compare", "t.frag", "--size", f"{length}x1", "--steps", 1, "--backend", backend)
    text = twingrid("emit", "t.frag").stdout
    assert text.count(spelling) == 1 and "[100];" in text


@pytest.mark.parametrize("backend", ["fragment", "compute"])
def test_long_runs_of_cases_do_not_nest(twingrid, backend):
    """llvmpipe gets a branch wrong inside 80 others. Here variables and values outlive the cases too."""
    cases = "".join(f"case {k}: return {k + 1}.;" for k in range(90))
    returns = "".join(f"float v{k + 1} = v{k} + 1.; if (i % 2 == 0) v{k + 1} += 1.;"
                      f"if (i == {k}) return v{k};" for k in range(45))
    chain = " else ".join(f"if (i == {k}) {{ t += {k}.; if (j == 1) break; }}" for k in range(40))
    write(twingrid, n_frag=f"""float f(int i) {{ switch (i) {{ {cases} }} return 0.; }}
        float g(int i) {{ float v0 = 0.; {returns} return -v45; }}
        float h(int n) {{
          float t = 0.; for (int j = 0; j < n % 5; j++) {{ int i = n + j; {chain} }} return t; }}
        void mainImage(out vec4 c, vec2 p) {{ int i = int(p.x); c = vec4(f(i), g(i), h(i), 0); }}""")
    saves = [word for part in "xyz" for word in ("--save", f"A.{part}={part}.npy")]
    twingrid("--readback-compare", "n.frag", "--size", "96x1", "--steps", 1, "--backend", backend, *saves)
    x, y, z = (list(np.load(twingrid.folder / f"{part}.npy")[0]) for part in "xyz")
    assert x == [i + 1 if i < 90 else 0 for i in range(96)]
    assert y == [(i if i < 45 else -45) * (2 - i % 2) for i in range(96)]
    assert z == [sum(i + j for j in range(min(i % 5, 2)) if i + j < 40) for i in range(96)]
