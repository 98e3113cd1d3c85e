"""`compare`, and the diagnoses that it shares with --readback-compare."""
import numpy as np
import pytest
from PIL import Image

GOOD = np.random.default_rng(3).uniform(0.5, 2, (9, 12, 4)).astype("<f4")


def changed(change):
    state = GOOD.copy()
    change(state)
    return state


def compare(twingrid, state, *options, status=1):
    np.save(twingrid.folder / "a.npy", GOOD)
    state.astype("<f4").tofile(twingrid.folder / "b.raw")
    return twingrid.json("compare", "a.npy", "b.raw", "--size", "12x9", *options, status=status)


SIGNATURES = {
    "rows_flipped": GOOD[::-1],
    "off_by_one": np.roll(GOOD, 1, axis=1),
    "edges_only": changed(lambda state: state[:, -1].fill(0)),
    "channels_swapped": GOOD[..., [2, 1, 0, 3]],
    "never_written": GOOD * 0,
    "half_precision": GOOD.astype("f2"),
    "clamped": GOOD.clip(0, 1),
    "eight_bits": np.round(255 * GOOD.clip(0, 1)) / 255,
    "scale": GOOD * 3,
    "rounding_only": np.nextafter(GOOD, np.float32(9)),
}


@pytest.mark.parametrize("kind", SIGNATURES)
def test_each_signature_gets_its_own_hint_and_no_other(twingrid, kind):
    assert [hint["kind"] for hint in compare(twingrid, SIGNATURES[kind])["first_mismatch"]["hints"]] == [kind]


@pytest.mark.parametrize("kind", SIGNATURES)
def test_one_stray_cell_withdraws_the_hint(twingrid, kind):
    state = SIGNATURES[kind].astype("<f4")
    state[4, 5, 0] = 77.123
    assert compare(twingrid, state)["first_mismatch"]["hints"] == []


def test_the_report_places_and_measures_a_difference(twingrid):
    state = GOOD.copy()
    state.view("<u4")[[6, 7], [2, 0], 1] += 3
    state[0, 0, 2] = 5
    fault = compare(twingrid, state, "--difference-map", "map.png")["first_mismatch"]
    assert (fault["field"], fault["x"], fault["y"], fault["ulps"]) == ("g", 2, 6, 3)
    assert (fault["cells_differing"], fault["values_differing"]) == (2, 3)
    assert np.float32(fault["gpu"]) == state[6, 2, 1]
    assert int(fault["cpu_bits"], 16) == GOOD.view("<u4")[6, 2, 1]
    picture = np.asarray(Image.open(twingrid.folder / "map.png"))
    assert np.argwhere(picture[..., 0] != picture[..., 2]).tolist() == [[6, 2], [7, 0]]


def test_tolerance_orientation_and_the_sign_of_zero(twingrid):
    assert compare(twingrid, GOOD + 0.001, "--tolerance", 0.0011, status=0)["verdict"] == "pass"
    assert compare(twingrid, GOOD + 0.001, "--tolerance", 0.0009)["verdict"] == "fail"
    assert compare(twingrid, GOOD[::-1], "--y-up", status=0)["verdict"] == "pass"
    np.save(twingrid.folder / "plus.npy", np.zeros((2, 2), "<f4"))
    np.save(twingrid.folder / "minus.npy", -np.zeros((2, 2), "<f4"))
    twingrid("compare", "plus.npy", "minus.npy")


def test_nan_agrees_with_nothing(twingrid):
    np.save(twingrid.folder / "n.npy", changed(lambda state: state[3, 1].fill(np.nan)))
    fault = twingrid.json("compare", "n.npy", "n.npy", "--tolerance", 1e30, status=1)["first_mismatch"]
    assert (fault["x"], fault["y"], fault["cpu"], fault["gpu"]) == (1, 3, "nan", "nan")


def dump_impulse(folder, prefix, steps, wrong_from=None):
    h, v = np.zeros((2, 5, 5), "<f4")
    h[2, 2] = 1
    for step in range(steps + 1):
        np.stack([h, v, h * 0, h * 0 + 1], axis=-1).tofile(folder / f"{prefix}{step}.raw")
        k = np.float32(0.25 if wrong_from is None or step + 1 < wrong_from else 0.5)
        v[1:-1, 1:-1] += k * (h[1:-1, :-2] + h[1:-1, 2:] + h[:-2, 1:-1] + h[2:, 1:-1] - 4 * h[1:-1, 1:-1])
        h += v


def test_series_against_each_other_and_against_a_model(twingrid):
    dump_impulse(twingrid.folder, "good", 12)
    dump_impulse(twingrid.folder, "bad[1]", 12, wrong_from=10)
    size = "--size", "5x5"
    assert twingrid.json("compare", "good%d.raw", "impulse", *size)["states_compared"] == 13
    result = twingrid.json("compare", "impulse", "good7.raw", "--steps", 7, *size)
    assert result["backend"] == "cpu"
    assert result["hash"] == twingrid.json("run", "impulse", "--steps", 7)["hash"]
    for reference, field in ("good%d.raw", "r"), ("impulse", "h"):
        fault = twingrid.json("compare", reference, "bad[1]%d.raw", *size, status=1)["first_mismatch"]
        assert (fault["step"], fault["field"], fault["x"], fault["y"]) == (10, field, 1, 1)
        assert len(fault["neighbourhood"][field]) == 3
    (twingrid.folder / "good4.raw").unlink()
    assert "no file for step 4" in twingrid("compare", "good%d.raw", "bad[1]%d.raw", *size, status=2).stderr


def test_two_models_are_compared_at_every_step(twingrid):
    rule = "grid 3 x 3\nfield h = 0\npass p {{ h' = step == 4 && x == 1 ? {} : 0 }}\n"
    for value in 1, 2:
        (twingrid.folder / f"{value}.tg").write_text(rule.format(value))
    assert twingrid.json("compare", "1.tg", "2.tg", "--steps", 9, status=1)["first_mismatch"]["step"] == 5


def test_what_cannot_be_compared_is_refused(twingrid):
    np.save(twingrid.folder / "a.npy", GOOD)
    np.save(twingrid.folder / "narrow.npy", GOOD[:, 1:])
    np.save(twingrid.folder / "one.npy", GOOD[..., 1])
    GOOD.tofile(twingrid.folder / "b.raw")
    for other, cause in [("narrow.npy", "sizes differ"), ("one.npy", "--field"), ("b.raw", "size"),
                         ("none%03d.npy", "no file matches"), ("absent.npy", "absent.npy")]:
        assert cause in twingrid("compare", "a.npy", other, status=2).stderr
    twingrid("compare", "a.npy", "one.npy", "--field", "g")


def test_a_checkpoint_is_a_side_with_named_fields_and_a_step(twingrid):
    run = ["run", "gray-scott", "--size", "12x9", "--steps", 7, "--backend", "cpu"]
    twingrid(*run, "--checkpoint", "one.npz", "--save", "b=b.npy")
    twingrid(*run, "--checkpoint", "two.any", "--set", "kill=0.03")
    assert twingrid.json("compare", "gray-scott", "one.npz")["steps"] == 7
    twingrid("compare", "b.npy", "one.npz", "--field", "b")
    fault = twingrid.json("compare", "one.npz", "two.any", status=1)["first_mismatch"]
    assert (fault["step"], fault["field"]) == (7, "a")
    twingrid("compare", "two.any", "gray-scott", "--set", "kill=0.03")
    assert "neither side" in twingrid("compare", "one.npz", "two.any", "--set", "kill=0.03", status=2).stderr


@pytest.mark.parametrize("number, step, word", [(0, 1, "low"), (2, 1, "high"), (3, 1, None)])
def test_a_series_numbered_one_off_is_told_so(twingrid, number, step, word):
    twingrid("run", "impulse", "--steps", step, "--backend", "cpu", "--save", f"h=h{number}.npy")
    for sides in (("impulse", "h%d.npy"), ("h%d.npy", "impulse")):
        hints = twingrid.json("compare", *sides, status=1)["first_mismatch"]["hints"]
        texts = [hint["text"] for hint in hints if hint["kind"] == "misnumbered"]
        assert [f"too {word}: this one holds step 1" in text for text in texts] == [True] * bool(word)


def test_a_raw_dump_of_half_the_length_is_remarked_on(twingrid):
    np.zeros((5, 5, 4), "<f2").tofile(twingrid.folder / "half.raw")
    done = twingrid("compare", "impulse", "half.raw", "--size", "5x5", status=1)
    assert "read as RG32F" in done.stderr and "5 x 5 cells" in done.stdout
