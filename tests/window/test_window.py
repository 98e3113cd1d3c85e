"""The real window under Xvfb, driven by real key and pointer events."""
import re
import signal

import numpy as np
import pytest
from PIL import Image

from desktop import PANEL, until
from looks import (ACCENT, BLUE, CONTROL, FRAME, GREEN, LEVEL, MENU, PANEL_GREY, RED, TEXT_BOX, bar_length,
                   matches, runs_of, shows)

# 5 x 3, with one high corner. In a 500 x 300 picture each cell is 100 pixels square.
CORNER = """grid 5 x 3
speed 60
param gain = 0.25 in 0 .. 1
field h = x == 4 && y == 0
field age = 0
pass tick { h' = h; age' = age + gain }
brush dab { h' = x == round(pointer.x) && y == round(pointer.y) ? 0.5 : h }
view h in 0 .. 1, colours ["#00f", "#0f0", "#f00"]
"""
VIRIDIS_TOP = (253, 231, 37)


@pytest.fixture(autouse=True)
def corner(tmp_path):
    (tmp_path / "corner.tg").write_text(CORNER)


def test_no_display_points_to_run(twingrid):
    assert "twingrid run gray-scott" in twingrid("gray-scott", status=3).stderr


@pytest.mark.parametrize("arguments, message", [
    (["nonesuch"], "nonesuch"), (["life", "--record", "no/such/folder.txt"], "no/such"),
    (["life", "--render-scale", "9"], "0.1 to 2"), (["life", "--frame", "99999x2"], "99999"),
    (["life", "--cross-check", "--backend", "cpu"], "needs a GPU")])
def test_mistakes_are_reported_before_any_window(open_window, twingrid, arguments, message):
    assert message in twingrid(*arguments, status=2).stderr


@pytest.mark.parametrize("density, backend", [(1, "fragment"), (1.5, "compute"), (2, "cpu")])
def test_one_corner_and_one_click_at_any_density(open_window, density, backend):
    window = open_window("corner.tg", *FRAME, "--paused", "--backend", backend, density=density)

    def at(x, y):
        return int(x * density), int(y * density)
    assert window.status()["picture"] == list(at(500, 300))
    pixels = window.see(lambda pixels: shows(pixels, *at(450, 50), RED), "the corner")
    assert all(shows(pixels, *at(x, y), BLUE) for x, y in [(50, 50), (450, 290), (398, 50), (450, 102)])
    assert shows(pixels, *at(505, 5), PANEL_GREY)
    window.move(*at(401, 99))
    assert window.status()["pointer"] == {"x": 4, "y": 0, "values": {"h": 1, "age": 0}}
    window.click(*at(399, 101))
    assert window.status()["pointer"] == {"x": 3, "y": 1, "values": {"h": 0.5, "age": 0}}
    window.see(lambda pixels: shows(pixels, *at(350, 130), GREEN), "the painted cell")
    x = at(522, 0)[0]
    window.click(x, runs_of(window, ACCENT, x)[0])
    window.wait(lambda status: status["steps"] > 0, "the play button")
    window.quit()


def test_resizing_keeps_the_state(open_window):
    window = open_window("corner.tg", "--frame", "800x600", "--paused")
    window.key("period", "period")
    window.click(50, 300)
    before = window.status()
    assert before["steps"] == 2
    # X has no empty window, but the first two leave an empty picture.
    for width, height in [(1, 1), (PANEL, 40), (607, 500)]:
        window.window.configure(width=width, height=height)
        window.desktop.x.sync()
        status = window.wait(lambda status: status["picture"] == [max(width - PANEL, 0), height], "the size")
        assert (status["hash"], status["problem"]) == (before["hash"], None)
    window.see(lambda pixels: shows(pixels, 270, 180, RED) and shows(pixels, 20, 250, GREEN), "the cells")
    window.quit()


def test_transport_views_and_camera(open_window):
    window = open_window("corner.tg", *FRAME, "--max-fps", 20)
    window.wait(lambda status: status["steps"] > 20, "it to run")
    window.key("space")
    paused = window.status()
    assert paused["paused"] and 0 < paused["frames_per_second"] < 21
    window.key("period")
    assert window.status()["steps"] == paused["steps"] + 1
    window.key("BackSpace", "minus", "minus", "equal", "bracketright")
    status = window.status()
    assert (status["steps"], status["speed"], status["view"]) == (0, 0.5, "age")
    window.key("bracketleft")

    window.click(499, 0, button=4, times=4)  # twice the size, about the corner
    window.see(lambda pixels: shows(pixels, 310, 150, RED), "the zoom")
    window.drag((400, 50), (200, 50), button=3)
    window.move(110, 150)
    assert window.status()["pointer"]["values"]["h"] == 1
    window.key("Home", "ctrl+b")
    window.drag((50, 150), (150, 150))
    window.key("Tab")
    moved = window.status()
    assert (moved["brush"], moved["hash"], moved["picture"]) == (None, status["hash"], [500 + PANEL, 300])
    window.see(lambda pixels: shows(pixels, 740, 50, RED), "the picture, panned and with no panel")
    window.key("F1")
    top = window.see(lambda pixels: pixels[20, 700].max() < 40, "the list of keys")
    window.click(400, 150, button=5, times=9)
    window.see(lambda pixels: np.abs(pixels - top)[:150, 90:400].mean() > 4, "the list to scroll")
    window.key("Escape")
    window.see(lambda pixels: shows(pixels, 740, 50, RED), "the picture, which the wheel did not zoom")
    window.quit()


def test_sliders_typed_values_and_presets(open_window, tmp_path):
    (tmp_path / "corner.tg").write_text(
        CORNER.replace("5 x 3", "5 x rows") + "preset calm { gain = 0.25 }\nparam rows = 3 in 1 .. 9\n")
    window = open_window("corner.tg", "--frame", f"{500 + PANEL}x640", "--paused")
    _, preset, _, slider, rows = runs_of(window, LEVEL, 522, 5)[:5]  # the others are speed and the brush
    window.drag((600, slider), (900, slider))
    window.wait(lambda status: status["parameters"]["gain"] == 1, "the slider's end")
    window.click(664, slider)
    window.wait(lambda status: 0.45 < status["parameters"]["gain"] < 0.55, "the slider's middle")
    window.click(664, slider, button=3)
    window.see(lambda pixels: matches(pixels[:, 700], TEXT_BOX).sum() > 20, "the text box")
    window.key("ctrl+a", "minus", "2", "period", "5", "Return")
    window.see(lambda pixels: matches(pixels[:, 700], TEXT_BOX).sum() <= 20, "Enter")
    status = window.status()
    assert (status["parameters"]["gain"], status["steps"], status["speed"]) == (-2.5, 0, 1)
    window.click(530, preset)
    window.wait(lambda status: status["parameters"]["gain"] == 0.25, "the preset")
    window.drag((600, rows), (900, rows))
    window.wait(lambda status: status["height"] == 9, "a slider that sizes the grid")
    window.quit()


def test_each_drop_down_list_answers_to_the_pointer(open_window, tmp_path):
    (tmp_path / "corner.tg").write_text(CORNER + "param edge = soft in [hard, soft, open_sea]\n")
    window = open_window("corner.tg", "--frame", f"{120 + PANEL}x1200", "--paused", "--backend", "cpu")
    before = window.status()

    def is_open(pixels, row):
        return matches(pixels[row + 28:row + 70, [140, 427]], MENU).all()  # wider than any tool tip

    def unfold(row):
        window.click(320, row)
        window.see(lambda pixels: is_open(pixels, row), "the list")

    def folded(row):
        window.see(lambda pixels: not is_open(pixels, row), "the list to close")

    def choose(row, index):
        unfold(row)
        window.click(180, row + 37 + 28 * index)
        window.move(0, 0)
        folded(row)
        return window.status()

    # Controls that reach the right edge: the keys' button, speed, gain, and then the lists.
    edge, show, colours, _, plotted = runs_of(window, CONTROL, 426, 8)[3:]
    assert choose(edge, 2)["parameters"]["edge"] == 2
    assert choose(edge, 1)["parameters"]["edge"] == 1
    assert (before["plotted"], choose(plotted, 1)["plotted"]) == ("h", "age")

    choose(colours, 0)
    window.see(lambda pixels: shows(pixels, 108, 576, VIRIDIS_TOP), "the first colour map")

    unfold(show)
    window.click(60, 600)  # it closes the list, and neither chooses nor paints
    folded(show)
    unfold(show)
    window.key("Escape")
    folded(show)
    status = window.status()
    assert (status["view"], status["hash"]) == ("h", before["hash"])
    assert [choose(show, index)["view"] for index in (1, 0)] == ["age", "h"]

    window.click(320, plotted + 42)  # the heading of the Run section
    window.move(0, 0)
    status = choose(runs_of(window, CONTROL, 426, 10)[-1], 1)
    assert (status["backend"], status["hash"], status["problem"]) == ("fragment", before["hash"], None)
    window.quit()


def test_a_recorded_and_cross_checked_session_replays_to_its_hash(open_window, twingrid):
    window = open_window("gray-scott", "--size", "48x32", *FRAME, "--record", "run.txt")
    window.key("3")
    assert window.status()["parameters"] == {"feed": 0.029, "kill": 0.057}
    window.drag((100, 100), (200, 150), (300, 80))
    window.key("ctrl+k", "p", "r")
    window.drag((60, 200), (400, 220))
    assert window.wait(lambda status: status["steps"] > 50, "some steps")["seed"] == 1
    window.key("space", "period")
    status = window.wait(lambda status: status["cross_check"]["agreed_through"] == status["steps"], "the CPU")
    assert status["cross_check"]["message"] == f"CPU agrees through step {status['steps']}"
    assert status["parameters"]["feed"] != 0.029 and status["backend"] != "cpu"
    window.process.send_signal(signal.SIGTERM)
    assert window.process.wait(120) == 0
    assert twingrid.json("run", "--replay", "run.txt", "--backend", "cpu")["hash"] == status["hash"]
    compared = twingrid.json("--readback-compare", "--replay", "run.txt", "--backend", "fragment")
    assert (compared["verdict"], compared["hash"]) == ("pass", status["hash"])


def test_a_recording_outlasts_a_kill_and_a_shader_has_no_verdict_before_it_runs(open_window, twingrid):
    (twingrid.folder / "m.tg").write_text("grid 4 x 4\nfield h = x\nevery 2, last { pass p { h' = h + 1 } }")
    (twingrid.folder / "s.frag").write_text(twingrid("emit", "m.tg").stdout)
    shader, recording = ("--shader", "p=s.frag"), twingrid.folder / "run.txt"
    window = open_window("m.tg", *shader, *FRAME, "--paused", "--cross-check", "--record", recording)
    window.key("period")
    status = window.wait(lambda status: "never ran in 1 step" in status["cross_check"]["message"], "the CPU")
    assert status["cross_check"]["verdict"] == "starting"
    window.key("period")
    status = window.wait(lambda status: status["cross_check"]["verdict"] == "pass", "the verdict")
    until(lambda: recording.exists() and "steps 2" in recording.read_text(), "the recording")
    window.process.kill()
    assert twingrid.json("run", "--replay", recording, *shader)["hash"] == status["hash"]


def test_a_pattern_that_a_key_kills_starts_again(open_window, tmp_path):
    (tmp_path / "corner.tg").write_text(CORNER.replace("h' = h;", "h' = gain > 0.5 ? 0 : h;") +
                                        'key A "Deadly" { gain = 1 }\n')
    window = open_window("corner.tg", *FRAME, "--paused")
    window.key("a", "space")
    until(lambda: "pattern died" in window.log, "the restart")
    status = window.wait(lambda status: status["steps"] > 40, "the run to go on")
    window.key("ctrl+r")
    window.status()
    recording, = tmp_path.glob("corner-*.txt")
    assert recording.read_text().count(" reset ") == 1 and status["parameters"]["gain"] == 1
    window.quit()


def test_the_cross_check_marks_a_wrong_cell(open_window, twingrid, tmp_path):
    wrong = CORNER.replace("age + gain", "age + gain + (x == 3 && y == 1 && age > 0.6)")
    (tmp_path / "wrong.tg").write_text(wrong)
    (tmp_path / "wrong.frag").write_text(twingrid("emit", "wrong.tg").stdout)
    window = open_window("corner.tg", *FRAME, "--paused", "--shader", "tick=wrong.frag")
    window.key("period", "ctrl+k", "period", "period")
    status = window.wait(lambda status: status["cross_check"]["agreed_through"] == 3, "agreement at first")
    assert status["cross_check"]["message"] == "CPU agrees through step 3 (from 1)"
    window.key("space")
    status = window.wait(lambda status: status["cross_check"]["verdict"] == "fail", "the mismatch")
    message = status["cross_check"]["message"]
    assert re.match(r"1 cell differs by step \d+\. The first is age at x 3, y 1", message)
    assert status["paused"]
    pixels = window.see(lambda pixels: pixels[120, 350, 0] > 150, "the mark")
    assert shows(pixels, 250, 120, BLUE)
    window.key("ctrl+k")
    window.see(lambda pixels: shows(pixels, 350, 120, BLUE), "the mark to go")
    window.quit()


def test_edits_reload_and_a_broken_one_changes_nothing(open_window, tmp_path):
    window = open_window("corner.tg", *FRAME, "--cross-check")
    window.click(350, 150)
    window.status()
    (tmp_path / "corner.tg").write_text(CORNER.replace("age + gain", "aeg + gain"))
    broken = window.wait(lambda status: status["problem"], "the error")
    assert "corner.tg:6:" in broken["problem"] and "did you mean 'age'" in broken["problem"]
    window.see(lambda pixels: 25 < pixels[20, 300, 0] < 60, "the error's card")
    window.wait(lambda status: status["steps"] > broken["steps"], "the old model to go on")

    (tmp_path / "saved").write_text(CORNER.replace("#0f0", "#fff").replace("age + gain", "-7 * (0 < 1 < 2)"))
    (tmp_path / "saved").replace(tmp_path / "corner.tg")
    status = window.wait(lambda status: status["pointer"]["values"] == {"h": 0.5, "age": -7}, "the edit")
    assert status["problem"] is None and status["steps"] > broken["steps"]
    assert "corner.tg:6:" in window.log_path.read_text().partition("warning")[0].splitlines()[-1]
    window.see(lambda pixels: shows(pixels, 350, 130, (255, 255, 255)), "the new colours")
    window.wait(lambda later: later["cross_check"]["agreed_through"] > status["steps"], "a new cross-check")
    window.quit()


def test_dropped_files_and_the_gallery(open_window, twingrid, tmp_path):
    window = open_window("life", "--size", "8x8", *FRAME, "--record", "run.txt")
    window.drop(tmp_path / "corner.tg")
    assert window.status()["width"] == 5
    np.save(tmp_path / "my data.npy", np.array([[0, 0], [0, 1]], "<f4"))
    window.drop(tmp_path / "my data.npy")
    window.see(lambda pixels: shows(pixels, 380, 280, RED) and shows(pixels, 380, 20, BLUE), "the data")
    (tmp_path / "junk.png").write_bytes(b"\x89PNG\r\n\x1a\njunk")
    window.drop(tmp_path / "junk.png")
    status = window.status()
    assert "junk.png" in status["problem"] and status["width"] == 2

    window.key("ctrl+g")
    window.see(lambda pixels: not shows(pixels, 380, 280, RED), "the gallery")
    window.click(100, 200)
    window.wait(lambda status: status["model"] == "pool", "the first card's model")
    window.quit()
    assert twingrid.json("run", "--replay", "run.txt", "--backend", "cpu")["width"] == 8


def test_a_long_set_up_shows_a_bar_and_can_be_stopped(open_window, tmp_path):
    (tmp_path / "endless.tg").write_text(
        "grid 64 x 64\nfield a = 0\npass idle { a' = a }\n"
        "setup { repeat 1000000 { repeat 1000000 { pass flip { a' = 1 - a } } } }\n")
    window = open_window("corner.tg", *FRAME, "--paused")
    window.key("period")
    before = window.status()
    window.drop(tmp_path / "endless.tg")
    window.see(bar_length, "the bar")
    window.key("Escape")
    status = window.status()
    assert (status["model"], status["hash"], status["problem"]) == ("corner.tg", before["hash"], None)
    window.quit()

    window = open_window("endless.tg", *FRAME, running=False)
    window.see(bar_length, "the bar")
    window.quit()


def test_a_screenshot_keeps_the_letters_of_its_models_name(open_window, tmp_path):
    name = "é" + "水" * 25 + "e"  # 78 bytes, so the cut at 80 falls inside the next letter
    (tmp_path / f"{name}水.tg").write_text("grid 4 x 4\nfield u = x\n")
    window = open_window(f"{name}水.tg", *FRAME, "--paused")
    window.key("F12")
    window.status()
    window.quit()
    assert [path.name for path in tmp_path.glob("*-0.png")] == [f"{name}-0.png"]


def test_screenshots_and_checkpoints_replace_no_file(open_window, twingrid, tmp_path):
    (tmp_path / "corner-1.png").write_text("mine")
    window = open_window("corner.tg", *FRAME, "--paused")
    window.key("period", "F12", "ctrl+s", "ctrl+r")
    status = window.status()
    window.quit()
    assert (tmp_path / "corner-1.png").read_text() == "mine"
    picture = np.array(Image.open(tmp_path / "corner-1-2.png").convert("RGB")).astype(int)
    assert picture.shape == (300, 500, 3) and shows(picture, 450, 50, RED) and shows(picture, 20, 280, BLUE)
    assert twingrid.json("run", "--replay", "corner-1.txt", "--backend", "cpu")["hash"] == status["hash"]
    resumed = open_window("--resume", "corner-1.npz", *FRAME, "--paused")
    assert resumed.status()["hash"] == status["hash"]
    resumed.key("BackSpace")
    resumed.drop(tmp_path / "corner-1.npz")
    assert resumed.status()["hash"] == status["hash"]
    resumed.quit()


def test_the_pool_opens_by_default_orbits_and_ripples(open_window):
    window = open_window("--size", "32x32", *FRAME, "--paused")
    before = window.status()
    assert (before["model"], before["problem"]) == ("pool", None)
    still = window.see(lambda pixels: pixels[20:180, 250:480].std() > 10, "the scene")
    window.drag((5, 290), (150, 290))  # beside the pool, so it orbits
    assert window.status()["hash"] == before["hash"]
    window.see(lambda pixels: np.abs(pixels - still)[20:180, 250:480].mean() > 15, "another angle")
    window.key("Home")
    window.click(250, 160)
    assert window.status()["hash"] != before["hash"]
    window.quit()


def cursor_is_blank(window):
    x = window.desktop.x
    x.xfixes_query_version()
    return not any(pixel >> 24 for pixel in x.xfixes_get_cursor_image(window.window).cursor_image)


def test_full_screen_and_unattended(open_window, desktop):
    width, height = desktop.size
    window = open_window("corner.tg", *FRAME, "--paused")
    window.move(100, 100)
    window.key("F11")
    window.wait(lambda status: status["picture"] == [width - PANEL, height], "full screen")
    assert window.status()["full_screen"]
    assert not cursor_is_blank(window)
    window.key("Escape")
    window.wait(lambda status: status["picture"] == [500, 300], "the window again")
    window.quit()

    window = open_window("corner.tg", "--unattended", "--paused")
    window.move(100, 100)
    window.see(lambda pixels: shows(pixels, width - 1, 0, RED) and shows(pixels, 0, height - 1, BLUE)
               and not pixels[:, :, 1].any(), "the picture alone")
    until(lambda: cursor_is_blank(window), "the pointer to be hidden")
    window.quit("Escape")
