"""Shipped models that do much arithmetic in each cell, as array code."""
import math
from collections.abc import Callable

from arrays import Array, Arrays, State


def runge_kutta(o: Arrays, rates: Callable[[State], State], state: State, dt: float) -> State:
    stage, total = state, state
    for reach, weight in ((0.5, 1 / 6), (0.5, 1 / 3), (1.0, 1 / 3), (0.0, 1 / 6)):
        slopes = rates(stage)
        total = tuple([value + weight * dt * slope for value, slope in zip(total, slopes)])
        if reach:
            stage = tuple([value + reach * dt * slope for value, slope in zip(state, slopes)])
            stage, total = o.keep((stage, total))
    return total


def swift_hohenberg(o: Arrays, state: State) -> State:
    u, = state
    x, y = o.cells(u)
    side = u.shape[0]
    dish = (x + 0.5 - side / 2) ** 2 + (y + 0.5 - side / 2) ** 2 < (0.48 * side) ** 2
    curved = o.laplacian(u, "clamp") * (1 / 0.49)
    rate = -0.6 * u - 2 * curved - o.laplacian(curved, "clamp") * (1 / 0.49) - u * u * u
    return u + 0.008 * o.xp.where(dish, rate, 0.0),


def wall_count(o: Arrays, z: Array) -> Array:
    x, y = o.cells(z)
    return 1.0 * ((x == 0) | (x == z.shape[1] - 1)) + 1.0 * ((y == 0) | (y == z.shape[0] - 1))


def schrodinger(o: Arrays, state: State) -> State:
    atoms = state[2]

    def rates(psi: State) -> State:
        # Beyond a wall lies minus the cell inside it.
        real, imaginary = [(0.2 * atoms + 0.5 * wall_count(o, z)) * z - 0.5 * o.laplacian(z, "zero")
                           for z in psi]
        return imaginary, -real

    return *runge_kutta(o, rates, state[:2], 0.4), atoms


def shallow_water(o: Arrays, state: State) -> State:
    xp = o.xp
    x, y = o.cells(state[0])
    side = state[0].shape[0]
    first, second, third = [((x + 0.5) / side - a) ** 2 + ((y + 0.5) / side - b) ** 2 < radius ** 2
                            for a, b, radius in ((0.62, 0.26, 0.05), (0.6, 0.62, 0.08), (0.24, 0.68, 0.035))]
    land = o.keep(xp.where(first | second | third, 1.0, 0.0))
    shores = [tap > 0 for tap in o.around(land, "clamp")]
    walls = (x == 0, x == side - 1, y == 0, y == side - 1)

    def taps(z: Array, held_axis: int, ghost: float = -1) -> list[Array]:
        return [xp.where(shore, z, xp.where(wall, ghost * z, tap) if i // 2 == held_axis else tap)
                for i, (shore, wall, tap) in enumerate(zip(shores, walls, o.around(z, "clamp")))]

    def rates(stage: State) -> State:
        h, u, v = stage
        depths, us, vs = taps(h, -1), taps(u, 0), taps(v, 1)
        fluxes = [xp.where(shore, -h * own, depth * speed)
                  for shore, depth, speed, own in zip(shores, depths, us[:2] + vs[2:], (u, u, v, v))]
        slopes = [-0.5 * (fluxes[1] - fluxes[0] + fluxes[3] - fluxes[2])]
        for axis, (z, around) in enumerate(((u, us), (v, vs))):
            left, right, above, below = taps(z, axis, 0)  # what flows in has the wall's own value
            carried = u * xp.where(u > 0, z - left, right - z) + v * xp.where(v > 0, z - above, below - z)
            slopes.append(0.1 * (around[0] + around[1] + around[2] + around[3] - 4 * z) - carried -
                          0.5 * 9.81 * (depths[2 * axis + 1] - depths[2 * axis]))
        return tuple([xp.where(land > 0, 0.0, slope) for slope in slopes])

    return runge_kutta(o, rates, state, 0.15)


def dendrite(o: Arrays, state: State) -> State:
    """Without the model's noise, which twingrid still works out, and multiplies by zero."""
    xp = o.xp
    solid, temperature = state
    left, right, above, below = beside = o.around(solid, "clamp")
    across, down = 25 * (right - left), 25 * (below - above)
    angle = 6 * (xp.arctan2(down, across) - math.pi / 2)
    thickness = 0.01 * (1 + 0.04 * xp.cos(angle))
    twist = 0.0024 * thickness * xp.sin(angle)
    square, twisted_across, twisted_down = o.keep((thickness * thickness, twist * across, twist * down))
    fluxes = [(square + there) * (tap - solid) for there, tap in zip(o.around(square, "clamp"), beside)]
    first, second = o.around(twisted_down, "clamp"), o.around(twisted_across, "clamp")
    tension = 1250 * (fluxes[0] + fluxes[1] + fluxes[2] + fluxes[3]) + 25 * (
        first[1] - first[0] - second[3] + second[2])
    drive = 0.9 / math.pi * xp.arctan(10 * (1 - temperature))
    growth = (tension + solid * (1 - solid) * (solid - 0.5 + drive)) * (0.00008 / 0.0003)
    return solid + growth, temperature + 0.2 * o.laplacian(temperature, "clamp") + 1.8 * growth
