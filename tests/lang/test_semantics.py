"""What each form of the language means, against NumPy in binary32."""
import math

import numpy as np
import pytest

F = np.float32
PAD = {"wrap": "wrap", "clamp": "edge", "mirror": "symmetric", "fixed": "constant"}


def noise(height, width, seed=1):
    return np.random.default_rng(seed).uniform(-2, 2, (height, width)).astype(F)


def shifted(a, dx, dy, edges):
    reach = max(abs(dx), abs(dy))
    return np.pad(a, reach, PAD[edges])[reach + dy:, reach + dx:][:a.shape[0], :a.shape[1]]


def laplacian(a, edges):
    left, right, up, down = (shifted(a, *d, edges) for d in [(-1, 0), (1, 0), (0, -1), (0, 1)])
    return left + right + up + down - F(4) * a


def check_table(simulate, head, table, **options):
    """Makes a field of each expression, and compares it with its expected value."""
    fields = "".join(f"field f{i} = {expression}\n" for i, expression in enumerate(table))
    state = simulate(head + "\n" + fields, 0, **options)
    for i, (expression, expected) in enumerate(table.items()):
        np.testing.assert_array_equal(state[f"f{i}"], np.asarray(expected, F), expression)


def test_operators_follow_c(simulate):
    check_table(simulate, "grid 1 x 1\nparam zero = 0\nconst nan = zero / zero", {
        "1 / 2": 0.5, "2 + 3 * 4": 14, "8 - 4 - 2": 2, "8 / 4 / 2": 1, "- -1": 1, "+3": 3,
        "2 * -3": -6, "2 && 3": 1, "(1 <= 1) + (1 >= 2) + (1 != 2)": 2,
        "1 < 2 == 1": 1, "3 > 2 > 1": 0, "2 == 2 < 3": 0, "1 || 0 && 0": 1, "!0 + 1": 2, "!-3": 0,
        "1 ? 2 : 0 ? 3 : 4": 2, "0 ? 1 : 2 + 3": 5, "1 ? 0 ? 5 : 6 : 7": 6,
        "zero ? nan : 7": 7, "nan ? 1 : 2": 1, "!nan": 0, "nan != nan": 1, "nan >= 0": 0,
        "min(nan, 3) + max(4, nan)": 7, "16777216 + 1 + 1": 16777216, "1 + 1 + 16777216": 16777218,
        ".5 + 1. + 2.5e1 + 1E-1": F(26.5) + F(0.1), "1e-39": 0, "1.00000005960464477539062501": 1 + 2.0**-23,
        "-2 ^ 2": -4, "2 ^ 3 ^ 2": 512, "(-2) ^ 3": -8, "4 ^ -1": 0.25, "pow(-2, 3)": -8,
        "round(0.49999997) + round(8388609)": 8388609, "round(-2.5) + ceil(-1.5)": -3,
    })


def test_functions_follow_their_defining_formulas(simulate):
    a, b, c = (noise(9, 11, seed) for seed in range(3))
    t = np.minimum(np.maximum((c - a) / (b - a), F(0)), F(1))
    length = np.sqrt(a * a + b * b)
    check_table(simulate, "grid 1 x 1\nfield a = 0\nfield b = 0\nfield c = 0", {
        "abs(a)": abs(a), "sign(floor(a))": np.sign(np.floor(a)), "fract(a)": a - np.floor(a),
        "mod(a, b)": a - b * np.floor(a / b), "mix(a, b, c)": a * (1 - c) + b * c, "a / 3": a / F(3),
        "clamp(a, b, c)": np.minimum(np.maximum(a, b), c), "smoothstep(a, b, c)": t * t * (3 - 2 * t),
        "a ^ 3": a * a * a, "length(vec2(a, b))": length, "normalize(vec2(a, b)).y": b / length,
        "normalize(0 * cell).x": 0, "dot(vec3(a, b, c), vec3(c, vec2(a, b)))": a * c + b * a + c * b,
        "distance(vec2(a, 0), vec2(0, b))": length, "max(vec3(a, b, c).zx, 0).y": np.maximum(a, 0),
        "(vec2(a, b) > 0 ? 1 : vec2(2, 3)).y": np.where(b > 0, 1, 3),
        "x + 11 * y + width / height": np.arange(99, dtype=F).reshape(9, 11) + F(11) / F(9),
    }, load={"a": a, "b": b, "c": c})


def test_each_name_reaches_its_own_function(simulate):
    functions = "exp log sin cos tan asin acos atan sinh cosh tanh".split()
    names = {f"{name}(0.7)": getattr(math, name)(0.7) for name in functions}
    names |= {"atan2(0.7, -2)": np.arctan2(0.7, -2), "0.7 ^ 1.5": 0.7**1.5, "pi": np.pi}
    state = simulate("grid 1 x 1\n" + "".join(f"field f{i} = {name}\n" for i, name in enumerate(names)), 0)
    assert [value.item() for value in state.values()] == pytest.approx(list(names.values()), rel=1e-6)


@pytest.mark.parametrize("edges", PAD)
@pytest.mark.parametrize("shape", [(7, 5), (1, 3), (2, 1)])
def test_offsets_and_gathers_follow_the_edges(simulate, edges, shape):
    h = noise(*shape)
    table = {"laplacian(h)": laplacian(h, edges), "laplacian(h * h)": laplacian(h * h, edges),
             "right(right(h))": shifted(h, 2, 0, edges),
             "at(h[1, 0], cell + vec2(-3, 1))": shifted(h, -2, 1, edges)}
    for dx, dy in [(-1, 0), (0, 1), (4, -3), (-11, 12)]:
        table[f"h[{dx}, {dy}]"] = table[f"at(h, x + {dx + 0.4}, y + {dy - 0.4})"] = shifted(h, dx, dy, edges)
    a, b, c, d = (shifted(h, dx, dy, edges) for dy in (-2, -1) for dx in (1, 2))
    top, bottom = a + (b - a) * F(0.25), c + (d - c) * F(0.25)
    table["sample(h, cell + vec2(1.25, -1.5))"] = top + (bottom - top) * F(0.5)
    head = f"grid 1 x 1, edges {edges}\nfield h = 0\nfn right(f) = f[1, 0]"
    check_table(simulate, head, table, load={"h": h})


def test_each_side_has_its_own_edge(simulate):
    h = noise(4, 5)
    wide = np.pad(np.pad(h, ((0, 0), (3, 0)), "edge"), ((0, 0), (0, 3)), "symmetric")
    whole = np.pad(np.pad(wide, ((3, 0), (0, 0)), "constant"), ((0, 3), (0, 0)), "symmetric")
    whole[-3:] = F(10) - whole[-3:]
    table = {}
    for dx, dy in [(-3, -1), (3, 3), (-2, 2), (1, -3)]:
        table[f"h[{dx}, {dy}]"] = table[f"at(h, x + {dx}, y + {dy})"] = whole[3 + dy:7 + dy, 3 + dx:8 + dx]
    head = "grid 5 x 4\nfield h = 0\nedges h: left clamp, right mirror, top fixed, bottom dirichlet(5)"
    check_table(simulate, head, table, load={"h": h})


def test_a_neighbour_has_its_own_coordinates_and_draw(simulate):
    state = simulate("""grid 5 x 3
        field a = x[-2, 0]
        fn both(r) = vec2(r, r[1, -1])
        field r = both(random())""", 0)
    assert state["a"][0].tolist() == [3, 4, 0, 1, 2]
    np.testing.assert_array_equal(state["r.y"], shifted(state["r.x"], 1, -1, "wrap"))
    assert simulate("grid 3 x 1, edges mirror\nfield a = x[-2, 0]", 0)["a"].tolist() == [[-2, -1, 0]]


def test_fixed_edges_zero_only_what_a_pass_assigns(simulate):
    source = """grid 4 x {}, edges fixed
        field a = 1; field kept = 2; field seen = 0
        edges seen: wrap
        pass p {{ a' = a + 1; seen' = a' }}"""
    state = simulate(source.format(3), 1)
    assert state["a"].tolist() == state["seen"].tolist() == [[0, 0, 0, 0], [0, 2, 2, 0], [0, 0, 0, 0]]
    assert (state["kept"] == 2).all()
    assert simulate(source.format(1), 1)["a"].tolist() == [[0, 2, 2, 0]]
    assert (simulate(source.format(3), 0)["a"] == 1).all()


def test_a_pass_reads_old_values_and_passes_run_in_order(simulate):
    state = simulate("""grid 1 x 1
        field a = 1; field b = 2; field c = 0; field v = vec2(1, 2)
        pass swap { a' = b; b' = a; v.x' = v.y; v'.y = 10 * v.x' }
        pass look { c' = 10 * a + step }""", 1)
    assert [value.item() for value in state.values()] == [2, 1, 20, 2, 20]


def test_each_inlined_call_of_random_is_its_own_draw(simulate):
    source = """grid 16 x 16
        fn roll() = random()
        field a = 0; field b = 0; field c = 0
        pass p { let r = random(); a' = r - r; b' = roll() - roll(); c' = r }"""
    state = simulate(source, 1)
    assert not state["a"].any() and state["b"].all()
    decorated = simulate("view random()\nbrush b { a' = random() }\n" + source, 1)
    np.testing.assert_array_equal(decorated["c"], state["c"])


def test_blocks(simulate):
    state = simulate("""grid 2 x 1
        param n = 3
        field rounds = 0; field thirds = 0; field once = 5; field clock = 0
        repeat n { repeat 2 { pass count { rounds' = rounds + iteration } } }
        every 3 { pass sometimes { thirds' = 10 * thirds + step + 1; clock' = phase(4) } }
        setup { pass start { once' = once * 2 } }""", 7)
    assert [value[0, 0] for value in state.values()] == [7 * 15, 147, 10, 0.5]


def test_repeat_until_stable_finds_distances(simulate):
    state = simulate("""grid 9 x 6, edges clamp
        field d = x == 2 && y == 1 ? 0 : 99
        repeat until stable {
          pass across { d' = min(d, min(d[-1, 0], d[1, 0]) + 1) }
          pass down { d' = min(d, min(d[0, -1], d[0, 1]) + 1 + 0 * sum(d)) }
        }""", 1)
    np.testing.assert_array_equal(state["d"], np.add.outer(abs(np.arange(6) - 1), abs(np.arange(9) - 2)))


def test_sums_and_single_cells(simulate):
    h = np.floor(noise(6, 8) * 10)
    state = simulate("""grid 8 x 6
        grid one 1 x 1
        grid few width / 2 x 3
        field h = 0
        field stats on one = vec4(sum(h), mean(h), minimum(h), maximum(h))
        field count on one = sum(few, 1) + few.width / 8
        pass centre { h' = h - stats.w + sum(h - minimum(h)) }
        pass tally { count' = count + 1 }""", 1, load={"h": h})
    assert [state[f"stats.{part}"].item() for part in "xyzw"] == [h.sum(), h.sum() / F(48), h.min(), h.max()]
    assert state["count"].item() == 13.5
    np.testing.assert_array_equal(state["h"], h - h.max() + (h - h.min()).sum())


@pytest.mark.parametrize("edges, expected", [("wrap", [4, 5, 3]), ("clamp", [3, 2, 7]), ("fixed", [2, 2, 2])])
def test_deposits_land_by_the_edges(simulate, edges, expected):
    state = simulate(f"""grid 3 x 1, edges {edges}
        grid agents 6 x 1
        field pile = 0; field big = 0
        field place on agents = x - 2.3
        pass drop {{
          place' = place + 1
          deposit(pile, place', 0, x == 5 ? 3.9 : x == 0 ? 1 : x == 4 ? 2 : 0)
          deposit(pile, vec2(mod(x, 3), 0), 1)
          deposit(big, vec2(1, 0), x ? 1000 : -5)
        }}""", 1)
    assert state["pile"][0].tolist() == expected
    assert state["big"][0].tolist() == [0, 5 * 255, 0]


def test_any_word_can_be_a_name(simulate):
    words = ("speed time dt sum view length cell in on as let pass grid field param edges wrap until return "
             "pi min float vec2 texture main gl_FragColor conserved reseed preset deposit if").split()
    fields = "".join(f"field {word} = {i}\n" for i, word in enumerate(words))
    updates = "".join(f"{word}' = min({word}, 1000) + length(vec2(3, 4))\n" for word in words)
    state = simulate(f"grid 1 x 1\n{fields}pass pass {{\n{updates}}}\nview speed", 1, compare=True)
    assert [state[word].item() for word in words] == [i + 5 for i in range(len(words))]


CLEAN = """grid 6 x 4, edges mirror
param k = -0.25 in -1..1
field h = x * 1e-1 - y
pass p {
  h' = h - k * (h[-1, 0] -
    h) +
    h[0,
      1]
}
"""
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "tabs": CLEAN.replace(" ", "\t").encode(),
    "comments": CLEAN.replace("\n", " # \u2207\u00b2 \u6ce2 \U0001f30a \"(\n\n").encode(),
    "latin-1 comments": CLEAN.replace("\n", " # caf\u00e9\n").encode("latin-1"),
    "pasted": CLEAN.replace("-", "\u2212").replace(" ", "\u00a0").replace("'", "\u2019").encode(),
    "utf-16": (CLEAN + "# \U0001f30a").encode("utf-16"),
    "utf-16 big-endian, unmarked": CLEAN.encode("utf-16-be"),
    "terse": CLEAN.replace("6 x 4", "6x4").replace(" {", "\n{").rstrip().encode(),
}


def test_files_as_people_save_them(twingrid):
    hashes = {}
    for name, content in {"clean": CLEAN.encode(), **SAVED}.items():
        (twingrid.folder / "m.tg").write_bytes(content)
        hashes[name] = twingrid.json("run", "m.tg", "--backend", "cpu", "--steps", 3)["hash"]
    assert hashes == dict.fromkeys(hashes, hashes["clean"])


def test_a_file_wins_over_a_shipped_model_but_a_folder_does_not(twingrid):
    (twingrid.folder / "life").write_text("grid 2 x 2\nsteps 7\nfield h = 0")
    (twingrid.folder / "impulse").mkdir()
    assert twingrid.json("run", "life", "--backend", "cpu")["steps"] == 7
    assert twingrid.json("run", "impulse", "--backend", "cpu")["steps"] == 1


def test_a_chain_of_comparisons_gets_a_warning(twingrid):
    def warnings(expression):
        (twingrid.folder / "m.tg").write_text(f"grid 8 x 1\nfield h = {expression}\npass p {{ h' = h }}")
        return twingrid.json("list", "m.tg")["warnings"]

    for meant in "(2 < x) < 5", "2 < (x < 5)", "2 < x && x < 5", "x < 2 == y < 2", "x - 1 - 1", "x ^ 2 ^ 2":
        assert warnings(meant) == [], meant
    assert len(warnings("x == y == 2")) == 1
    assert len(warnings(" + ".join(["(0 <= x <= 1)"] * 50))) == 8
    [warning] = warnings("2 < x < 5")
    assert (warning["line"], warning["column"], warning["length"]) == (2, 11, 9)
    assert warning["message"].startswith("m.tg:2:11: warning: ") and "'&&'" in warning["message"]
    for command in "run", "list", "emit":
        assert twingrid(command, "m.tg").stderr.count(warning["message"]) == 1
