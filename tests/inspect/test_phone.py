"""`--phone`, against NumPy's float16."""
import numpy as np
import pytest

COPY = "grid 64 x 64\nfield u = 0\nfield v = 0\npass p { v' = u }\n"
CLOCK = """precision mediump float;
uniform sampler2D last;
void main() {
  highp float before = texture2D(last, vec2(0.5)).x;
  float time = 2046. + before;
  float phase = time - 2046.;
  gl_FragColor = vec4(phase + 1., 0, 0, 1);
}
"""


def stored(twingrid, values, precision, backend):
    (twingrid.folder / "m.tg").write_text(COPY)
    np.save(twingrid.folder / "u.npy", values.astype("f4").reshape(64, 64))
    twingrid("run", "m.tg", "--load", "u=u.npy", "--phone", precision, "--steps", 1, "--backend", backend,
             "--save", "v=v.npy")
    return np.load(twingrid.folder / "v.npy").ravel()


@pytest.mark.parametrize("backend", ["cpu", "fragment"])
def test_half_buffers_round_as_float16_does(twingrid, backend):
    random = np.random.default_rng(1)
    halves = random.integers(0, 0x7bff, 2048).astype("u2")
    ties = (halves.view("f2").astype("f4") + (halves + 1).view("f2").astype("f4")) / 2
    values = np.concatenate([ties, np.exp2(random.uniform(-28, 15.9, 2047)), [65519.99]]).astype("f4")
    values *= random.choice([-1, 1], 4096).astype("f4")
    assert np.array_equal(stored(twingrid, values, "half", backend), values.astype("f2").astype("f4"))


def test_8_bit_buffers_clamp_and_have_256_levels(twingrid):
    values = np.linspace(-0.5, 1.5, 4096).astype("f4")
    assert np.array_equal(stored(twingrid, values, "8-bit", "cpu"),
                          np.rint(values.clip(0, 1) * 255) / np.float32(255))


def test_a_slow_recovery_stalls_in_half_buffers(twingrid):
    (twingrid.folder / "m.tg").write_text("grid 2 x 2\nfield a = 0.98\npass p { a' = a + 0.01 * (1 - a) }\n")
    assert twingrid.json("check", "m.tg", "--phone", "half", "--steps", 50)["verdict"] == "pass"
    result = twingrid.json("check", "m.tg", "--phone", "half", "--steps", 200, "--difference-map", "d.png",
                           status=1)
    first = result["first_parting"]
    assert first["step"] == 68  # 0.02 * (1 - 0.99 ^ n) first passes a hundredth of a
    assert first["phone"] == pytest.approx(float(np.float16(0.98))) and "line" not in first
    assert (twingrid.folder / "d.png").exists()
    twingrid("check", "m.tg", "--phone", "half", "--steps", 200, "--tolerance", 0.02)


def test_mediump_names_the_statement_that_parts(twingrid):
    (twingrid.folder / "s.frag").write_text(CLOCK)
    first = twingrid.json("check", "s.frag", "--size", "2x2", "--phone", "mediump", "--steps", 9,
                          status=1)["first_parting"]
    assert [first[key] for key in ("step", "line", "name", "full", "phone")] == [4, 6, "phase", 4, 3]


@pytest.mark.parametrize("value", ["float(dot(at, gl_FragCoord.xy) - 6e4 > 2e4)", "length(at)"])
def test_squares_of_a_position_overflow_in_mediump(twingrid, value):
    (twingrid.folder / "s.frag").write_text(
        "precision mediump float;\n"
        f"void main() {{ vec2 at = gl_FragCoord.xy; gl_FragColor = vec4({value}); }}")
    options = "--phone", "mediump", "--steps", 1
    twingrid("check", "s.frag", "--size", "250x1", *options)
    result = twingrid.json("check", "s.frag", "--size", "300x1", *options, status=1)
    assert result["first_parting"]["x"] == 256


@pytest.mark.parametrize("body, value", [
    ("float k = 2049.; highp float v = k;", 2048), ("float v = 2049. - (2040. * one);", 8),
    ("float v = 2040. * one; v -= 2049.;", -8), ("float v = mod(2049., 10. * one);", 8),
    ("float v = float(2048. * one < 2049.);", 0), ("float v = 1e-8 * (1e4 * one);", 0),
    ("highp float w = one; float v = 2049. - 2040. * w;", 9), ("float v = (2049. - 2040.) * one;", 9)])
def test_mediump_rounds_constants(twingrid, body, value):
    (twingrid.folder / "s.frag").write_text(
        "precision mediump float;\n"
        f"void main() {{ float one = 2. * gl_FragCoord.x; {body} gl_FragColor = vec4(v); }}")
    twingrid("run", "s.frag", "--size", "1x1", "--steps", 1, "--phone", "mediump", "--backend", "cpu",
             "--save", "A.x=v.npy")
    assert np.load(twingrid.folder / "v.npy") == value


def test_a_counter_that_sticks_at_16_bits_is_stopped(twingrid):
    (twingrid.folder / "s.frag").write_text("""precision mediump float;
    void main() {
      highp float total = 0.;
      for (float i = 0.; i < 3000.; i++) total += i;
      gl_FragColor = vec4(total > 0.);
    }""")
    twingrid("run", "s.frag", "--size", "2x2", "--steps", 1, "--backend", "cpu")
    message = twingrid("check", "s.frag", "--size", "2x2", "--phone", "mediump", status=1).stderr
    assert "with a phone's rounding, s.frag:4:" in message and "does not end" in message


@pytest.mark.parametrize("options, message", [
    (["--phone", "halve"], "did you mean 'half'"), (["--phone", "half,8-bit"], "not both"),
    (["--phone", "mediump"], "no mediump or lowp value"),
    (["--phone", "half", "--checkpoint", "c.npz"], "full precision")])
def test_bad_usage_is_explained(twingrid, options, message):
    assert message in twingrid("run", "impulse", *options, status=2).stderr
