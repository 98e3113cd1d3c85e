"""Holds the views' own fragment shaders to `twingrid check`.

Mesa hands over each shader as it was compiled. It is then made a lone shader, in which every uniform, varying
and texel is random in each cell, so that its branches are taken.
"""
import re

import pytest

DECLARATION = re.compile(r"^(?:uniform|(?:flat )?in) (\w+) ([^;]+);", re.M)
RANDOM = """#version 300 es
uint any_state = uint(gl_FragCoord.x + 977.0 * gl_FragCoord.y);
float any_float() {
  any_state = any_state * 747796405u + 2891336453u;
  return (float((any_state ^ any_state >> 15) * 2246822519u >> 9) + 0.5) / 8388608.0;
}
vec4 any_vec4() { return 2.0 * vec4(any_float(), any_float(), any_float(), any_float()) - 1.0; }
vec4 any_texel(bool sampler) { return abs(any_vec4()); }
uvec4 any_texel(uint sampler) { return floatBitsToUint(abs(any_vec4())); }
#define sampler2D bool
#define samplerCube bool
#define sampler2DArray bool
#define usampler2D uint
#define texture(s, at) any_texel(s)
#define textureLod(s, at, level) any_texel(s)
#define texelFetch(s, at, level) any_texel(s)
#define textureSize(s, level) ivec2(16)
#define gl_PointCoord abs(any_vec4().xy)
"""
# A float lies between 0 and 1, and a vector's parts between -1 and 1, but for these.
PROMISED = {
    r"sun": "normalize(any_vec4().xyz + vec3(0, 1, 0))",
    r"sunbeam": "normalize(any_vec4().xyz - vec3(0, 1, 0))",
    r"hull|cabin|half_pool|half_size": "0.5 * abs(any_vec4()) + 0.01",
    r"\w*shape": "ceil(8.0 * abs(any_vec4()))",
}


def any_value(kind, name):
    for names, value in PROMISED.items():
        if re.fullmatch(names, name):
            return f"{kind}({value})"
    if "sampler" in kind or kind == "bool":
        return f"{kind}(any_float() > 0.5)"
    if kind.startswith("mat"):
        return f"{kind}(mat4(any_vec4(), any_vec4(), any_vec4(), any_vec4()))"
    if kind[0] in "iu":
        return f"{kind}(4.0 * abs(any_vec4()))"
    return "any_float()" if kind == "float" else f"{kind}(any_vec4())"


def as_lone_shader(source):
    def randomised(found):
        kind, names = found[1], re.findall(r"(\w+)(?:\[(\w+)\])?", found[2])
        return " ".join(f"{kind} {name}[{size}];" if size else f"{kind} {name} = {any_value(kind, name)};"
                        for name, size in names)
    return RANDOM + DECLARATION.sub(randomised, re.sub(r"^(#version|precision) .*", "", source, flags=re.M))


def check(twingrid, source, status=0):
    (twingrid.folder / "view.frag").write_text(as_lone_shader(source))
    return twingrid("check", "view.frag", "--size", "48x48", "--steps", 1, status=status).stdout


def shaders_of(twingrid, model):
    env = {"MESA_SHADER_CAPTURE_PATH": str(twingrid.folder), "MESA_GLES_VERSION_OVERRIDE": "3.0",
           "TWINGRID_GL": "es"}
    for view in twingrid.json("list", model)["views"]:
        twingrid("run", model, "--backend", "cpu", "--steps", 0, "--view", view["name"], "--image", "a.png",
                 "--frame", "16x16", env=env)
    texts = [file.read_text() for file in twingrid.folder.glob("*.shader_test")]
    if not texts:
        pytest.skip("only Mesa hands over its shaders")
    return sorted({text.split("[fragment shader]\n")[1].split("[vertex shader]")[0] for text in texts})


@pytest.mark.unsanitized
def test_the_pool_has_no_fault_and_reversed_edges_would_be_one(twingrid):
    shaders = shaders_of(twingrid, "pool")
    for source in shaders:
        check(twingrid, source)
    [tracer] = [source for source in shaders if "smoothstep(-soft, soft" in source]
    assert "first edge" in check(twingrid, tracer.replace("(-soft, soft", "(soft, -soft"), status=1)


@pytest.mark.long
@pytest.mark.parametrize("model", ["flow", "rain", "splash", "smoke-3d", "gray-scott-3d", "plate"])
def test_no_other_view_has_a_fault(twingrid, model):
    for source in shaders_of(twingrid, model):
        check(twingrid, source)
