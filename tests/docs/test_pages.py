"""Runs what the manual shows.

In each page, a block marked `tg` must compile, and one marked `sh` must run, in order, in one scratch folder.
A command that ends in "# exits with N" must do that. A block with `file=NAME` is saved under that name, and
each line of one marked `output` must occur in what the commands before it printed.
"""
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
by_name = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_commands(twingrid, script):
    script = re.sub(r"  # exits with (\d+)$", r" && exit 1 || [ $? -eq \1 ]", script, flags=re.M)
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    environment["PATH"] = f"{twingrid.build}:{environment['PATH']}"
    result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=twingrid.folder, env=environment,
                            text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)
    assert result.returncode == 0, script + result.stdout
    return result.stdout


@by_name
def test_its_models_compile_and_its_commands_run(twingrid, page):
    for folder in "fixtures", "models", "examples":
        (twingrid.folder / folder).symlink_to(ROOT / folder)
    printed = ""
    for kind, marks, text in re.findall(r"^```(\w*)(.*?)\n(.*?)^```$", page.read_text(), flags=re.M | re.S):
        name = marks.partition("file=")[2].strip() or "block." + kind
        (twingrid.folder / name).write_text(text)
        if kind == "tg":
            twingrid("list", name)
        elif kind == "sh":
            printed = run_commands(twingrid, text)
        elif "output" in marks:
            for line in text.splitlines():
                assert line.strip() in printed, printed


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@by_name
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose) + re.findall(r'<img src="([^"]+)"', prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


def test_the_command_line_page_has_every_option(twingrid):
    page = (ROOT / "docs/cli.md").read_text()
    options = re.findall(r"^  (--[\w-]+)", twingrid("--help").stdout, flags=re.M)
    assert len(options) > 20 and [name for name in options if not re.search(f"`{name}[ `]", page)] == []
