"""Drives the real window on an X server of the test's own. Every wait is for a condition."""
import json
import os
import queue
import subprocess
import threading
import time

import numpy as np
from Xlib import X, Xatom, display
from Xlib.protocol import event

PATIENCE = float(os.environ.get("WINDOW_TIMEOUT", 120))  # seconds; only a failing test waits this long
PANEL = 328


def until(look, what):
    """Gives look()'s first true result."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        result = look()
        if result:
            return result
        time.sleep(0.05)
    raise AssertionError(f"waited in vain for {what}")


class Desktop:
    def __init__(self, width, height):
        self.size = (width, height)
        command = f"Xvfb -displayfd 1 -screen 0 {width}x{height}x24 -nolisten tcp -noreset".split()
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.name = ":" + self.server.stdout.readline().strip()
        self.x = display.Display(self.name)
        self.root = self.x.screen().root
        self.x.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)  # a slow machine holds keys long
        self.environment = {k: v for k, v in os.environ.items() if k != "WAYLAND_DISPLAY"}
        self.environment.update(DISPLAY=self.name, no_proxy="*")

    def set_density(self, scale):
        resources = f"Xft.dpi: {96 * scale}\n".encode()
        self.root.change_property(Xatom.RESOURCE_MANAGER, Xatom.STRING, 8, resources)
        self.x.sync()

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True, timeout=PATIENCE)

    def close(self):
        self.x.close()
        self.server.terminate()
        self.server.wait()
        self.server.stdout.close()


class Window:
    def __init__(self, desktop, program, folder, arguments):
        self.desktop = desktop
        self.log_path = folder / "window.log"
        desktop.xdotool("mousemove", desktop.size[0] - 1, desktop.size[1] - 1)
        with open(self.log_path, "w") as log:
            self.process = subprocess.Popen(
                [program, *map(str, arguments)], cwd=folder, env=desktop.environment,
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, text=True)
        self.lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self.lines.put(line)
        self.lines.put(None)

    def _find(self):
        assert self.process.poll() is None, self.log
        for window in self.desktop.root.query_tree().children:
            try:
                shown = window.get_attributes().map_state == X.IsViewable
                if shown and {"twingrid", "twingrid.exe"} & set(window.get_wm_class() or ()):
                    return window
            except display.error.BadWindow:  # one that GLFW made while trying for a context
                pass

    def attach(self):
        self.window = until(self._find, "the window")
        self.window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self.desktop.x.sync()

    @property
    def log(self):
        return self.log_path.read_text()

    def key(self, *keys):
        self.desktop.xdotool("key", *keys)

    def status(self):
        """The window handles events in order, so this also waits for every earlier one on the picture."""
        self.key("ctrl+j")
        line = self.lines.get(timeout=PATIENCE)
        assert line, self.log
        return json.loads(line)

    def wait(self, condition, what):
        return until(lambda: condition(status := self.status()) and status, what)

    def _at(self, x, y):
        return ["mousemove", "--window", self.window.id, int(x), int(y)]

    def move(self, x, y):
        self.desktop.xdotool(*self._at(x, y))

    def click(self, x, y, button=1, times=1):
        self.desktop.xdotool(*self._at(x, y), "click", "--repeat", times, "--delay", 1, button)

    def drag(self, *points, button=1):
        moves = [word for point in points[1:] for word in self._at(*point)]
        self.desktop.xdotool(*self._at(*points[0]), "mousedown", button, *moves, "mouseup", button)

    def pixels(self):
        size = self.window.get_geometry()
        data = self.window.get_image(0, 0, size.width, size.height, X.ZPixmap, 0xffffffff).data
        return np.frombuffer(data, np.uint8).reshape(size.height, size.width, 4)[:, :, 2::-1].astype(np.int16)

    def see(self, condition, what):
        return until(lambda: condition(pixels := self.pixels()) and [pixels], what)[0]

    def drop(self, path):
        """Plays the part of a file manager in the XDND protocol."""
        x, atom = self.desktop.x, self.desktop.x.intern_atom
        source = self.desktop.root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        messages = {"XdndEnter": [5 << 24, atom("text/uri-list"), 0, 0],
                    "XdndPosition": [0, 0, X.CurrentTime, atom("XdndActionCopy")],
                    "XdndDrop": [0, X.CurrentTime, 0, 0]}
        for name, words in messages.items():
            self.window.send_event(event.ClientMessage(window=self.window, client_type=atom(name),
                                                       data=(32, [source.id, *words])))
        x.flush()

        def serve():
            while x.pending_events():
                asked = x.next_event()
                if asked.type == X.SelectionRequest:
                    uris = f"{path.as_uri()}\r\n".encode()
                    asked.requestor.change_property(asked.property, asked.target, 8, uris)
                    asked.requestor.send_event(event.SelectionNotify(
                        time=asked.time, requestor=asked.requestor, selection=asked.selection,
                        target=asked.target, property=asked.property))
                    x.flush()
                elif asked.type == X.ClientMessage and asked.client_type == atom("XdndFinished"):
                    return True
        until(serve, "the drop to be taken")
        source.destroy()

    def quit(self, key="ctrl+q", status=0):
        self.key(key)
        assert self.process.wait(PATIENCE) == status, self.log

    def close(self):
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()
