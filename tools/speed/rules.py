"""The timed rules as array code, written once for NumPy, JAX and PyTorch."""
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import heavy_rules
from arrays import Array, Arrays, State


def gray_scott(o: Arrays, state: State) -> State:
    a, b = state
    feed, kill = 0.026, 0.051
    abb = a * b * b
    return (a + (0.2097 * o.laplacian(a, "wrap") - abb + feed * (1 - a)),
            b + (0.105 * o.laplacian(b, "wrap") + abb - (feed + kill) * b))


def heat_3d(o: Arrays, state: State) -> State:
    u, = state
    return u + 0.1 * (o.ring(u, 1) - 6 * u),


def gray_scott_cube(o: Arrays, state: State) -> State:
    a, b = state
    abb = a * b * b
    return (a + (0.14 * (o.ring(a, 1) - 6 * a) - abb + 0.026 * (1 - a)),
            b + (0.07 * (o.ring(b, 1) - 6 * b) + abb - 0.077 * b))


def sound(o: Arrays, state: State) -> State:
    p, before, k = state
    laplacian = -3 * 205 / 72 * p
    for distance, weight in enumerate((8 / 5, -1 / 5, 8 / 315, -1 / 560), 1):
        laplacian = laplacian + weight * o.ring(p, distance)
    return 2 * p - before + k * laplacian, p, k


def wave(o: Arrays, state: State) -> State:
    h, v = state
    v = v + 0.25 * o.laplacian(h, "zero")
    rim = o.rim(h)
    return o.xp.where(rim, 0.0, h + v), o.xp.where(rim, 0.0, v)


def fitzhugh_nagumo(o: Arrays, state: State) -> State:
    u, v = state
    return (u + 0.2 * (o.laplacian(u, "clamp") + u * (1 - u) * (u - 0.1) - v),
            v + 0.2 * (0.01 * (0.5 * u - v)))


def water(o: Arrays, state: State) -> State:
    """The passes `accelerate` and `gather` of models/rain.tg."""
    xp = o.xp
    bed, missing, depth, carry, *flow = state
    size, gravity, friction = 60.0, 9.81, 0.03
    seconds = size ** 0.5 / 4
    deepest, fastest = 0.35 * size * size / (gravity * seconds * seconds), 0.24 * size / seconds
    grounds, depths = o.around(bed, "clamp")[1::2], o.around(depth, "clamp")[1::2]
    for axis in range(2):
        rise = grounds[axis] - bed
        near = xp.maximum(0, depth - xp.maximum(0, rise))
        far = xp.maximum(0, depths[axis] + xp.minimum(0, rise))
        wet = xp.maximum(near, far)
        slope = rise + (depths[axis] - depth)
        pushed = 0.995 * flow[axis] - xp.minimum(wet, deepest) * slope * (gravity * seconds / size)
        drag = xp.abs(flow[axis]) * (friction * seconds)
        slowed = (wet * wet * pushed + drag * flow[axis]) / (wet * wet + 2 * drag + 1e-12)
        flow[axis] = xp.clip(slowed, -fastest * far, fastest * near)
    flow = o.keep(flow)
    gained = (o.around(flow[0], "zero")[0] - flow[0]) + (o.around(flow[1], "zero")[2] - flow[1])
    change = gained * (seconds / size) + carry
    deeper = xp.where((missing != 0) | o.rim(depth), 0, xp.maximum(0, depth + change))
    return bed, missing, deeper, change - (deeper - depth), *flow


class Sampler:
    """Reads any field between its cells, at one set of positions."""

    def __init__(self, xp: Any, x: Array, y: Array) -> None:
        height, width = x.shape
        left, top = xp.floor(x), xp.floor(y)
        self.across, self.down = x - left, y - top
        columns = [xp.clip(left + i, 0, width - 1).astype("int32") for i in range(2)]
        rows = [xp.clip(top + i, 0, height - 1).astype("int32") for i in range(2)]
        self.corners = [row * width + column for row in rows for column in columns]

    def around(self, z: Array) -> list[Array]:
        return [z.reshape(-1).take(corner, mode="clip") for corner in self.corners]

    def sample(self, z: Array) -> Array:
        a, b, c, d = self.around(z)
        upper, lower = a + (b - a) * self.across, c + (d - c) * self.across
        return upper + (lower - upper) * self.down


def advect(o: Arrays, fields: State) -> list[Array]:
    """Error-corrected and limited advection of fields by the first two, which are also viscous."""
    xp = o.xp
    x, y = o.cells(fields[0])
    back, forth = Sampler(xp, x - fields[0], y - fields[1]), Sampler(xp, x + fields[0], y + fields[1])
    guesses = o.keep([back.sample(f) for f in fields])
    guesses = [f + 0.5 * (f - forth.sample(guess)) for f, guess in zip(fields, guesses)]
    guesses = o.keep([guesses[i] + 0.015 * o.laplacian(fields[i], "clamp") for i in range(2)] + guesses[2:])
    moved = []
    for f, guess in zip(fields, guesses):
        a, b, c, d = back.around(f)
        least = xp.minimum(xp.minimum(a, b), xp.minimum(c, d))
        most = xp.maximum(xp.maximum(a, b), xp.maximum(c, d))
        moved.append(xp.clip(back.sample(guess), least, most))
    return moved


def smoke(o: Arrays, state: State) -> State:
    """The step of models/smoke.tg."""
    xp = o.xp
    obstacle, pressure = state[0], state[-1]
    height, width = obstacle.shape
    x, y = o.cells(obstacle)
    solid = obstacle > 0.5
    u, v, *dye = advect(o, state[1:-1])
    u = xp.where(x >= width - 3, xp.maximum(u, 0.25), u)
    u, v = xp.where(solid, 0, xp.where(x == 0, 0.5, u)), xp.where(solid | (x == 0), 0, v)
    across = (y + 0.5) / height
    streak = xp.clip((xp.sin(xp.pi * 14 * across) ** 2 - 0.15) / 0.6, 0, 1)
    for i, hue in enumerate((0.5, 0.17, 0.92)):
        ink = (0.56 + 0.44 * xp.cos(2 * xp.pi * (0.8 * across + hue))) * streak * streak * (3 - 2 * streak)
        dye[i] = xp.where(solid, 0, xp.where(x < 2, ink, (1 - 0.0003) * dye[i]))

    walls = o.around(solid, "clamp")
    blocked = (walls[0], walls[1], walls[2] | (y == 0), walls[3] | (y == height - 1))
    beyond = o.around(u, "clamp")[:2] + o.around(v, "clamp")[2:]
    out = [xp.where(wall, 0, 0.5 * (a + b)) for wall, a, b in zip(blocked, (u, u, v, v), beyond)]
    divergence = xp.where(solid, 0, out[1] - out[0] + out[3] - out[2])

    def sides(p: Array) -> list[Array]:
        left, right, above, below = o.around(p, "clamp")
        taps = (left, xp.where(x == width - 1, -p, right), above, below)
        return [xp.where(wall, p, tap) for wall, tap in zip(walls, taps)]

    def relax(p: Array) -> Array:
        left, right, above, below = sides(p)
        return 0.2 * (left + right + above + below + p - divergence)

    pressure = o.repeat(32, relax, pressure)
    left, right, above, below = sides(pressure)
    u, v = xp.where(solid, 0, u - 0.5 * (right - left)), xp.where(solid, 0, v - 0.5 * (below - above))
    return obstacle, u, v, *dye, pressure


@dataclass(frozen=True)
class Rule:
    step: Callable[[Arrays, State], State]
    fields: tuple[str, ...]
    options: tuple[str, ...] = ()  # that make twingrid's model agree
    rolls: tuple[bool, ...] = (False,)  # ways to try: to pad and slice, or to roll
    unroll: int = 80  # steps that JAX may compile as one


RULES = {
    "gray-scott": Rule(gray_scott, ("a", "b"), ("--preset", "chaos"), (False, True)),
    "wave": Rule(wave, ("h", "v")),
    "fitzhugh-nagumo": Rule(fitzhugh_nagumo, ("u", "v")),
    "water": Rule(water, ("bed", "missing", "depth", "carry", "flow.x", "flow.y"), unroll=4),
    "smoke": Rule(smoke, ("obstacle", "velocity.x", "velocity.y", "dye.x", "dye.y", "dye.z", "pressure"),
                  unroll=2),
    "swift-hohenberg": Rule(heavy_rules.swift_hohenberg, ("u",), unroll=4),
    "schrodinger": Rule(heavy_rules.schrodinger, ("psi.x", "psi.y", "atoms"), unroll=1),
    "shallow-water": Rule(heavy_rules.shallow_water, ("h", "u.x", "u.y"), unroll=1),
    "dendrite": Rule(heavy_rules.dendrite, ("solid", "temperature"), unroll=2),
    "heat-3d": Rule(heat_3d, ("u",), rolls=(False, True), unroll=4),
    "gray-scott-cube": Rule(gray_scott_cube, ("a", "b"), rolls=(False, True), unroll=4),
    "sound": Rule(sound, ("p", "before", "k"), rolls=(False, True), unroll=4),
}
