"""`emit`, and users' shaders in each of their forms."""
import re
import subprocess

import pytest

# Lopsided, so that a flip or a wrong edge shows; in whole numbers, so that a shader with no fences is exact.
MODEL = """grid 7 x 5, edges {edges}
param gain = 2
field a = x + 8 * y
field b = x * y
pass move {{
  a' = a[2, 0] + gain * b[0, -2] + y
  b' = a[-1, 1] - b
}}
"""

SHADERTOY = """uniform float gain;
vec4 near(vec2 fragCoord, vec2 offset) { return texture(iChannel0, (fragCoord + offset) / iResolution.xy); }
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  if (iFrame == 0) { fragColor = vec4(0); return; }
  float a = near(fragCoord, vec2(2, 0)).r + gain * near(fragCoord, vec2(0, 2)).g;
  a += floor(iResolution.y - fragCoord.y);
  fragColor = vec4(a, near(fragCoord, vec2(-1, -1)).r - texelFetch(iChannel0, ivec2(fragCoord), 0).g, 0, 1);
  //BORDER
}
"""

WEBGL1 = """#extension GL_OES_standard_derivatives : enable
precision mediump float;
varying vec2 vUv;
uniform sampler2D texture;
uniform vec2 u_resolution;
uniform float uGain, unused;
float round(float x) { return floor(x + 0.5); }
void main() {
  vec2 texel = 1.0 / u_resolution;
  vec4 sample = texture2D(texture, vUv);
  float a = texture2D(texture, vUv + vec2(2, 0) * texel).r;
  a += uGain * texture2D(texture, vUv - vec2(0, 2) * texel).g + round(gl_FragCoord.y - 0.5);
  gl_FragColor = vec4(a, texture2D(texture, vUv + vec2(-1, 1) * texel).r - sample.g, 0, 1);
}
"""

GLOBALS = """varying vec2 vUv;
uniform sampler2D tSource;
uniform float screenWidth, screenHeight, gain;
#define UNUSED \\
  float a = 1.0;
#ifdef NEVER
float absent = 1.0;
#endif
const highp float two = 2.0;
float near(const vec2 offset) { return texture2D(tSource, vUv + offset).r; }
highp float across = 1.0 / screenWidth, spare, // a comment; with a semicolon
            down = max(0.0, 1.0 / screenHeight), table;
vec2 right = vec2(two * across, 0);
void main() {
  float a = near(right) + gain * texture2D(tSource, vUv - vec2(0, two * down)).g + floor(gl_FragCoord.y);
  gl_FragColor = vec4(a, near(vec2(-across, down)) - texture2D(tSource, vUv).g, 0, 1);
}
"""

COMPUTATION_RENDERER = """uniform int gain;
void main() {
  vec2 uv = gl_FragCoord.xy / resolution.xy, texel = 1.0 / resolution;
  float a = texture2D(textureState, uv + vec2(2, 0) * texel).x + floor(gl_FragCoord.y);
  a += float(gain) * texture2D(textureState, uv - vec2(0, 2) * texel).y;
  float b = texture2D(textureState, uv + vec2(-1, 1) * texel).x - texture2D(textureState, uv).y;
  gl_FragColor = vec4(a, b, 0, 0);
}
"""

MODERN = """\ufeff// A comment comes first, with #version 100 in it.\r
#version 310 es\r
precision highp float;\r
in highp vec2 uv;\r
uniform sampler2D state0;\r
uniform float gain;\r
out vec4 next;\r
void main() {\r
  next.r = textureOffset(state0, uv, ivec2(2, 0)).r + gain * textureOffset(state0, uv, ivec2(0, -2)).g;\r
  next.r += floor(gl_FragCoord.y);\r
  next.g = textureOffset(state0, uv, ivec2(-1, 1)).r - textureLod(state0, uv, 0.0).g;\r
}\r
"""

BORDER = "if (any(lessThan(min(fragCoord, iResolution.xy - fragCoord), vec2(1)))) "


@pytest.fixture
def check(twingrid, tmp_path):
    def run(shader, *options, edges="wrap", model=None, name="move", status=0):
        (tmp_path / "m.tg").write_text(model or MODEL.format(edges=edges))
        (tmp_path / "my.frag").write_bytes(shader.encode())
        arguments = ["--readback-compare", "m.tg", "--steps", 4, "--shader", f"{name}=my.frag", *options]
        if status > 1:
            return twingrid(*arguments, status=status).stderr
        return twingrid.json(*arguments, status=status)
    return run


@pytest.mark.parametrize("edges", ["wrap", "clamp", "mirror", "fixed"])
def test_a_shadertoy_buffer_follows_the_edges(check, edges):
    shader = SHADERTOY.replace("//BORDER", BORDER + "fragColor = vec4(0);") if edges == "fixed" else SHADERTOY
    assert check(shader, "--y-up", edges=edges)["backend"] == "fragment"


def test_the_wrong_way_up_is_a_mismatch(check):
    assert check(SHADERTOY, status=1)["first_mismatch"]["step"] == 1


@pytest.mark.parametrize("shader", [WEBGL1, GLOBALS, COMPUTATION_RENDERER, MODERN],
                         ids=["webgl1", "globals", "three", "modern"])
def test_other_dialects_load_unedited(check, shader):
    assert check(shader, "--set", "gain=3")["verdict"] == "pass"


def test_a_discarded_cell_is_a_mismatch_though_it_held_the_right_value(check):
    result = check(SHADERTOY.replace("//BORDER", BORDER + "discard;"), "--y-up", edges="fixed", status=1)
    assert [result["first_mismatch"][key] for key in ("step", "x", "y", "cpu")] == [1, 0, 0, 0]
    assert "in 20 of 35 cells" in str(result)


def test_a_compile_error_points_at_the_users_own_line(check):
    message = check(SHADERTOY.replace("floor(iResolution.y", "floor(iResolutoin.y"), status=2)
    assert "my.frag:6:14: error:" in message
    assert "  a += floor(iResolutoin.y - fragCoord.y);\n             ^~~~~~~~~~~" in message
    assert "my.frag:13:25: error:" in check(GLOBALS.replace("two * across", "two * acros"), status=2)


@pytest.mark.parametrize("old, new, words", [
    ("gain", "gian", "my.frag:1:15: error: nothing sets the uniform 'gian'.*did you mean 'gain'"),
    ("texelFetch(iChannel0", "texelFetch(iChannel1", "my.frag:7:.*no texture for the sampler 'iChannel1'"),
    ("uniform float gain;", "uniform vec2 Gain;\n#define gain Gain.y", "'Gain' is one number"),
    ("mainImage", "mainPicture", "my.frag: error: .*main"),
])
def test_what_cannot_be_bound_is_named(check, old, new, words):
    assert re.search(words, check(SHADERTOY.replace(old, new), status=2))


NEIGHBOURS = """varying vec2 vUv, vRight, vUp, vCorner;
uniform sampler2D state;
uniform float gain;
void main() {
  float a = texture2D(state, vRight).r + gain * texture2D(state, vUp).g + floor(gl_FragCoord.y);
  gl_FragColor = vec4(a, texture2D(state, vCorner).r - texture2D(state, vUv).g, 0, 1);
}
"""
VERTEX = """uniform vec2 texelSize;
varying vec2 vUv, vRight, vUp, vCorner;
void main() {
  vUv = uv;
  vRight = uv + vec2(2, 0) * texelSize;
  vUp = position.xy * 0.5 + 0.5 - vec2(0, 2) * texelSize;
  vCorner = uv + vec2(-1, 1) * texelSize;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
}
"""


def test_several_varyings_need_their_vertex_shader(check, tmp_path):
    assert "my.frag:1:19: error: only the vertex shader can say what 'vRight'" in check(NEIGHBOURS, status=2)
    both = NEIGHBOURS + "//@twingrid vertex my.vert\n" + VERTEX
    (tmp_path / "my.vert").write_text(VERTEX)
    assert check(NEIGHBOURS, "--vertex", "my.vert")["verdict"] == "pass"
    assert check(both.replace("vec2(-1, 1)", "vec2(1, 1)"), status=1)["first_mismatch"]["field"] == "b"
    assert "my.vert:4:9: error: no variable named 'vu'" in check(both.replace("= uv;", "= vu;"), status=2)
    assert "no output 'vec2 vUp'" in check(NEIGHBOURS + both[len(NEIGHBOURS):].replace("vUp", "v"), status=2)


SUM = "grid 4 x 2\nfield a = 0\npass move { a' = 6 * x }"


@pytest.mark.parametrize("shader", [
    "float g; void add(out float to) { to += floor(gl_FragCoord.x); }\n"
    "void main() { for (int i = 0; i < 6; i++) { float t[2]; add(t[1]); g += t[1]; } gl_FragColor.x += g; }",
    "#version 330 core\nout vec4 c; void main() { c = vec4(6.0f * floor(gl_FragCoord.x)); }",
    "#version 310 es\nhighp out vec4 c; invariant c;\n"
    "void main() { int n[2][3]; n[1][2] = bitCount(63); c = vec4(n[1][2] * int(gl_FragCoord.x) + n[0][1]);\n"
    "c *= float(n.length() + n[0].length() - c.length()); }",
    "void main() { gl_FragColor.x = 6.0 * floor(gl_FragCoord.x)" + " + 1.0 - 1.0" * 1000 + "; }",
], ids=["unset", "desktop", "newer", "long"])
def test_what_drivers_take_runs_and_what_is_unset_is_zero(check, shader):
    assert check(shader, model=SUM)["verdict"] == "pass"


@pytest.mark.parametrize("start, line, count, end, words", [
    ("void main() { float b = gl_FragCoord.x; gl_FragColor.x = b", " + b", 30000, "; }", "over 10000"),
    ("void main() { float a0 = gl_FragCoord.x;", "float a{1} = a{0} * a0 + a0;\n", 15000,
     "gl_FragColor.x = a15000; }", "my.frag:5000:.*chain of over 10000"),
    ("void f0() { gl_FragColor.x = 1.0; }", "void f{1}() {{ f{0}(); f{0}(); }}\n", 40,
     "void main() { f40(); }", "1000000 operations"),
], ids=["sum", "statements", "calls"])
def test_a_shader_that_would_crash_a_driver_is_refused(check, start, line, count, end, words):
    shader = start + "".join(line.format(i, i + 1) for i in range(count)) + end
    assert re.search(words, check(shader, model=SUM, status=2))


def test_an_unknown_pass_is_named(check):
    assert "did you mean 'move'" in check(SHADERTOY, name="mvoe", status=2)


TWO_TEXTURES = "grid 4 x 4\nfield a = vec4(2, 3, 4, 5)\nfield b = vec4(6, 7, 8, 9)\npass move {{ {} }}"
SECOND = TWO_TEXTURES.format("b' = b + 4")
BOTH = TWO_TEXTURES.format("a' = b; b' = a")
MODERN_START = "#version 300 es\nprecision highp float;\nuniform sampler2D state0, state1;\n"
OLD_START = "uniform sampler2D first, second;\n"


@pytest.mark.parametrize("model, shader", [
    (SECOND, "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel1, ivec2(p), 0) + 4.0; }"),
    (SECOND, OLD_START + "void main() { gl_FragColor = texture2D(second, vec2(0)) + 4.0; }"),
    (SECOND, OLD_START + "void main() { gl_FragData[1] = texture2D(second, vec2(0)) + 4.0; }"),
    (SECOND, MODERN_START + "#define OUT(name) out vec4 name\nOUT(c);\n"
                            "void main() { c = texture(state1, vec2(0)) + 4.0; }"),
    (BOTH, MODERN_START + "layout(location = 0) out vec4 c[2];\n"
                          "void main() { c[0] = texture(state1, vec2(0));\n"
                          "c[1] = texture(state0, vec2(0)); }"),
], ids=["mainImage", "gl_FragColor", "gl_FragData", "macro", "array"])
def test_outputs_and_samplers_reach_the_second_texture(check, model, shader):
    assert check(shader, model=model)["verdict"] == "pass"


@pytest.mark.parametrize("model, shader", [
    (BOTH, "void mainImage(out vec4 c, vec2 p) { c = vec4(1); }"),
    (BOTH, "void main() { gl_FragData[0] = vec4(1); }"),
    (SECOND, MODERN_START + "layout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }"),
], ids=["mainImage", "gl_FragData", "location"])
def test_an_assigned_texture_with_no_output_is_refused(check, model, shader):
    assert "texture 1 of its grid (b.x, b.y, b.z, b.w)" in check(shader, model=model, status=2)


def validate(tmp_path, source):
    (tmp_path / "check.frag").write_text(source)
    result = subprocess.run(["glslangValidator", tmp_path / "check.frag"], capture_output=True, text=True)
    assert result.returncode == 0 and "WARNING" not in result.stdout, result.stdout + source


BUSY = """grid 9 x 6, edges mirror
grid drops 5 x 2, edges clamp
param float = 0.3
param cell_ = 2
param length = 1
field wind = vec4(random(), 1, 2, 3)
field p on drops = 9 * random()
field h = random()
field wet = 0
repeat 2 { pass settle { h' = h / mean(h) + float * sqrt(abs(h[1, -1])) + sin(wind.x * step) + iteration } }
pass fall { p' = p + sample(h, p, 2) * cell_ + random(); deposit(wet, p, 1, 5) }
pass blow { wind.y' = min(wind.x[0, 1], h) > 0.5 ? exp(-wind.y) : wind.y / 3; wet' = wet / 2 }
"""


@pytest.mark.parametrize("name", ["settle", "fall", "blow"])
def test_an_emitted_pass_is_valid_and_exact_when_fed_back(twingrid, tmp_path, check, name):
    (tmp_path / "m.tg").write_text(BUSY)
    source = twingrid("emit", "m.tg", "--pass", name).stdout
    validate(tmp_path, source)
    assert check(source, model=BUSY, name=name)["verdict"] == "pass"
    assert check(source.replace("+ tg_zero", "+ 1u"), model=BUSY, name=name, status=1)["verdict"] == "fail"


@pytest.mark.unsanitized
def test_every_shipped_pass_is_valid_glsl_es_300(twingrid, tmp_path):
    for path in sorted((twingrid.root / "models").glob("*.tg")):
        step = re.sub(r"^setup \{([^\n]*\}$|.*?^\})", "", path.read_text(), flags=re.M | re.S)
        names = re.findall(r"^ *(?:repeat .*\{ *|every .*\{ *)?(?:pass|equations) (\w+)", step, re.M)
        assert names or "\nsolve " in step, path
        for name in names:
            source = twingrid("emit", path, "--pass", name).stdout
            assert source.startswith("#version 300 es\n") and "precision highp sampler2D;" in source
            validate(tmp_path, source)


def test_with_no_driver_a_gpu_back_end_exits_3_and_the_cpu_runs(twingrid):
    none = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
    assert "no OpenGL" in twingrid("run", "impulse", "--backend", "fragment", env=none, status=3).stderr
    assert twingrid.json("run", "impulse", env=none)["backend"] == "cpu"


def test_a_three_js_variable_with_its_chunk_and_a_vector(twingrid):
    (twingrid.folder / "m.tg").write_text("grid 7 x 5\nparam push_x = 2; param push_y = 3\nfield a = x + y\n"
                                          "pass p { a' = a[1, 0] * a[1, 0] + push_x - push_y + 3 }")
    (twingrid.folder / "s.frag").write_text("""#include <common>
uniform vec2 push;
#define EAST(map, uv) texture2D(map, uv + vec2(1, 0) / resolution)
void main() {
  vec2 uv = gl_FragCoord.xy / resolution;
  gl_FragColor = texture2D(heightmap, uv);
  gl_FragColor.x = pow2(EAST(heightmap, uv).x) + push.x - push.y + floor(PI);
}""")
    options = ("--readback-compare", "m.tg", "--shader", "p=s.frag", "--steps", 2)
    twingrid(*options)
    (twingrid.folder / "m.tg").write_text("grid 7 x 5\nparam push_x = 2\nfield a = 0\npass p { a' = a }")
    assert re.search(r"s.frag:2:14: .*no parameter named 'push_y'", twingrid(*options, status=2).stderr)
