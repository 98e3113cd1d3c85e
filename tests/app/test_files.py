"""No output replaces a file of another meaning, and a log outlasts its run."""
import os
import shutil
import subprocess
import time

import numpy as np
import pytest

RUN = "run", "impulse", "--backend", "cpu"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(twingrid):
    """Inputs, and other names for them."""
    here = twingrid.folder
    for name in "in.npy", "in_000002.npy", "in_1000000.npy":
        np.save(here / name, np.ones((5, 5), "<f4"))
    for name in "f1.png", "tiles/1/2/3.png":
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        twingrid(*RUN, "--image", name)
    twingrid(*RUN, "--checkpoint", "run.npz")
    os.link(here / "in.npy", here / "hard.npy")
    for link, target in [("soft.npy", "in.npy"), ("s3.npy", "in.npy"), ("dangling.npy", "new.npy"),
                         ("deep", "tiles/1"), ("same", ".")]:
        (here / link).symlink_to(target)
    return here


@pytest.mark.parametrize("options", [
    "--load h=in.npy --save v=in.npy",
    "--load h=in.npy --save v=soft.npy",
    "--load h=soft.npy --save v=hard.npy",
    "--load h=in.npy --save v=deep/../../in.npy",
    "--load h=in.npy --save v=unmade/../in.npy",
    "--load h=in.npy --load v=in.npy --save h=in.npy",
    "--load h=in.npy --checkpoint in.npy",
    "--load h=f1.png --image f1.png",
    "--load h=f1.png --video f%d.png --frames 3",
    "--resume run.npz --stats run.npz",
    "--resume run.npz --save h=run.npz",
    "--save h=new.npy --save v=./new.npy",
    "--save h=new.npy --save v=same/new.npy",
    "--save h=new.npy --save v=dangling.npy",
    "--save h=new.png --image $PWD/new.png",
    "--image new_000001.png --video new.png --frames 2",
    "--tiles tiles --image deep/2/3.png",
    "--tiles tiles/{z}/{x}/{y}.png --image tiles/1/2/3.png",
    "--load h=in_000002.npy --save v=in.npy --save-every 2 --steps 9",
    "--load h=in_1000000.npy --save v=in.npy --save-every 1 --steps 1e6",
    "--load h=in.npy --save v=s%d.npy --save-every 1 --steps 9",
    "--save h=a.npy --save v=./a_%06d.npy --save-every 1",
    "--save h=a%d.npy --save v=a1%d.npy --save-every 1 --steps 12",
    "--save h=a%d.png --save-every 8 --video a%02d.png --frames 20 --steps-per-frame 1",
    "--save h=a%d.csv --save-every 1 --stats a1.csv",
])
def test_a_clash_is_refused_before_anything_is_written(twingrid, folder, options):
    before = contents(folder)
    words = [word.replace("$PWD", str(folder)) for word in options.split()]
    assert "would be lost" in twingrid(*RUN, *words, status=2).stderr
    assert contents(folder) == before


@pytest.mark.parametrize("command", [
    "compare f%d.png impulse --difference-map f1.png",
    "scan impulse --sweep k=1 --load h=f1.png --image same/f1.png",
    "--readback-compare --load h=in.npy --ledger hard.npy",
])
def test_every_command_refuses_a_clash(twingrid, folder, command):
    assert "would be lost" in twingrid(*command.split(), status=2).stderr


@pytest.mark.parametrize("options", [
    "--load h=in.npy --save h=./soft.npy",
    "--load h=in_000002.npy --save h=in.npy --save-every 2 --steps 2",
    "--load h=in_000002.npy --save v=in.npy --save-every 3 --steps 3",
    "--resume run.npz --checkpoint same/run.npz",
    "--save h=/dev/stdout --save v=/dev/stdout",
    "--checkpoint impulse",
])
def test_what_loses_nothing_is_allowed(twingrid, folder, options):
    twingrid(*RUN, *options.split())


def test_the_files_beside_a_load_are_inputs_too(twingrid):
    (twingrid.folder / "a.asc").write_text("ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n")
    (twingrid.folder / "a.prj").write_text("precious")
    assert "would be lost" in twingrid(*RUN, "--load", "h=a.asc", "--stats", "a.prj", status=2).stderr
    assert (twingrid.folder / "a.prj").read_text() == "precious"


@pytest.mark.parametrize("part", ["lib/half.glsl", "lib/unused.glsl", "a.vert"])
def test_the_files_that_a_shader_needs_are_inputs_too(twingrid, part):
    files = {"a.frag": '#include "lib/half.glsl"\nvoid main() { gl_FragColor = vec4(HALF); }\n',
             "lib/half.glsl": '#include "unused.glsl"\n#define HALF 0.5\n', "lib/unused.glsl": "// notes\n",
             "a.vert": "attribute vec4 position;\nvoid main() { gl_Position = position; }\n"}
    (twingrid.folder / "lib").mkdir()
    for name, text in files.items():
        (twingrid.folder / name).write_text(text)
    assert "would be lost" in twingrid("run", "a.frag", "--size", "4x4", "--stats", part, status=2).stderr
    assert (twingrid.folder / part).read_text() == files[part]


def test_an_include_may_have_backslashes_on_any_system(twingrid):
    (twingrid.folder / "lib").mkdir()
    (twingrid.folder / "lib/a.glsl").write_text('#include "b.glsl"\n')
    (twingrid.folder / "lib/b.glsl").write_text('#include "..\\c.glsl"\n')
    (twingrid.folder / "c.glsl").write_text("void main() { gl_FragColor = vec4(1); }\n")
    (twingrid.folder / "a.frag").write_text('#include "lib\\a.glsl"\n')
    twingrid("run", "a.frag", "--size", "4x4", "--checkpoint", "a.npz")
    text = bytes(np.load(twingrid.folder / "a.npz")["run/model"]).decode()
    assert all(f"include {name}\n" in text for name in ("lib/a.glsl", "lib/b.glsl", "c.glsl"))


def test_a_clash_far_into_a_series_stops_the_run_there(twingrid):
    (twingrid.folder / "kept.csv").write_text("1\n")
    for step in range(5001):  # links to a device spare the disk
        (twingrid.folder / f"{step}.csv").symlink_to("kept.csv" if step == 4500 else "/dev/null")
    options = "--load", "h=kept.csv", "--save", "v=%d.csv", "--save-every", 1, "--steps", 5000
    assert "4500.csv" in twingrid(*RUN, *options, status=2).stderr
    assert (twingrid.folder / "kept.csv").read_text() == "1\n"


def test_a_killed_run_keeps_its_log_and_goes_on_with_it(twingrid):
    log, logging = twingrid.folder / "parts.csv", ("--stats-every", "7", "--stats")
    command = [twingrid.path, *RUN, "--steps", "1e15", *logging, log, "--checkpoint", "c.npz",
               "--checkpoint-every", "50"]
    with subprocess.Popen(command, cwd=twingrid.folder) as run:
        while run.poll() is None and not (twingrid.folder / "c.npz").exists():
            time.sleep(0.002)
        run.kill()
    step = int(np.load(twingrid.folder / "c.npz")["run/step"])
    with log.open("a") as file:
        file.write("1")  # a torn row, which looks like an early one
    twingrid(*RUN, "--resume", "c.npz", "--steps", 30, *logging, log)
    twingrid(*RUN, "--steps", step + 30, *logging, "whole.csv")
    assert log.read_text() == (twingrid.folder / "whole.csv").read_text()


@pytest.mark.parametrize("text", [
    "mine\n", "step,backend,field,minimum,maximum,mean,energy\n0,cpu,b,0,0,0,0\n"])
def test_a_resumed_run_leaves_another_log_alone(twingrid, text):
    twingrid(*RUN, "--checkpoint", "c.npz")
    (twingrid.folder / "other.csv").write_text(text)
    assert "--stats log" in twingrid(*RUN, "--resume", "c.npz", "--stats", "other.csv", status=2).stderr
    assert (twingrid.folder / "other.csv").read_text() == text


def test_the_log_of_another_run_of_the_same_model_is_not_continued(twingrid):
    run = "run", "heat", "--backend", "cpu", "--size", "16x16", "--steps", 5
    twingrid(*run, "--checkpoint", "c.npz")
    twingrid(*run, "--set", "diffusivity=0.01", "--stats", "other.csv")
    before = contents(twingrid.folder)
    assert "another run" in twingrid(*run, "--resume", "c.npz", "--stats", "other.csv", status=2).stderr
    assert contents(twingrid.folder) == before


def test_a_mistake_in_another_option_spares_the_old_log(twingrid):
    (twingrid.folder / "s.csv").write_text("old")
    twingrid(*RUN, "--stats", "s.csv", "--save", "q=q.npy", status=2)
    assert contents(twingrid.folder) == {twingrid.folder / "s.csv": b"old"}


def test_a_run_that_goes_on_in_its_checkpoint_goes_on_with_its_frames(twingrid):
    film = *RUN, "--steps-per-frame", 2, "--frame", "5x5", "--checkpoint", "c.npz", "--video"
    twingrid(*film, "whole%d.png", "--steps", 8)
    twingrid(*film, "part%d.png", "--steps", 4)
    twingrid(*film, "part%d.png", "--steps", 4, "--resume", "c.npz")
    whole, parts = ([path.read_bytes() for path in sorted(twingrid.folder.glob(f"{name}*"))]
                    for name in ("whole", "part"))
    assert len(whole) == 4 and parts == whole


def test_an_mp4_is_h264_or_nothing(twingrid):
    ffmpeg = shutil.which("ffmpeg") or pytest.skip("ffmpeg is not installed")
    film = *RUN, "--frame", "16x16", "--video"
    assert twingrid.json(*film, "good.mp4")["video_codec"] == "h264"
    assert b"avc1" in (twingrid.folder / "good.mp4").read_bytes()
    lacking = twingrid.folder / "ffmpeg"
    lacking.write_text(f'#!/bin/sh\ncase "$*" in *libx264*) exit 1;; esac\nexec {ffmpeg} "$@"\n')
    lacking.chmod(0o755)
    env = {"PATH": str(twingrid.folder)}
    assert "libx264" in twingrid(*film, "bad.mp4", status=2, env=env).stderr
    assert not (twingrid.folder / "bad.mp4").exists()
    assert twingrid.json(*film, "good.gif", env=env)["video_codec"] == "gif"
