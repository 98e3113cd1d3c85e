"""Orders of accuracy and conservation, against analytic solutions."""
import numpy as np
import pytest


def orders(errors):
    """The order that each halving shows."""
    return np.log2(np.array(errors[:-1]) / errors[1:])


@pytest.mark.parametrize("head, factor",
                         [("", 1.5), ("by midpoint", 1.625), ("by", 1.5), ("by by midpoint", 1.625)])
def test_equations_need_no_name(simulate, head, factor):
    state = simulate(f"grid 1 x 1\ntimestep 0.5\nfield u = 1\nequations {head} {{ du/dt = u }}", 1)
    assert state["u"] == factor


@pytest.mark.parametrize("method, order, steps", [("euler", 1, 64), ("midpoint", 2, 32), ("rk4", 4, 8)])
def test_order_in_time(simulate, method, order, steps):
    # An oscillator, a nonlinear equation with the time in it, and one coupled through a sum.
    errors = []
    for n in (steps, 2 * steps, 4 * steps):
        state = simulate(f"""grid 1 x 1
            timestep 2 / {n}
            field z = vec2(1, 0); field u = 1; field w = 1
            equations e by {method} {{
              dz/dt = 2 * vec2(-z.y, z.x)
              du/dt = -3 * time * u ^ 2
              dw/dt = 1.5 * mean(w)
            }}""", n)
        z = complex(state["z.x"].item(), state["z.y"].item())
        found = np.array([z, state["u"].item(), state["w"].item()])
        errors.append(abs(found - [np.exp(4j), 1 / 7, np.exp(3)]))
    assert orders(errors)[-1] == pytest.approx([order] * 3, abs=0.2)


# A solution of the heat equation that has no symmetry to hide behind.
SOLUTION = """
    const fade = exp(-6.25 * time)
    const X = 2 * position.x + 0.4
    const Y = 1.5 * position.y - 0.3
    const exact = fade * sin(X) * cos(Y)
    const along_x = 2 * fade * cos(X) * cos(Y)
    const along_y = -1.5 * fade * sin(X) * sin(Y)"""
OUTWARD = {"left": "-along_x", "right": "along_x", "top": "-along_y", "bottom": "along_y"}
CONDITIONS = {"dirichlet": "dirichlet(exact)", "neumann": "neumann({})",
              "robin": "robin(2, 0.5, 2 * exact + 0.5 * {})"}


def heat_errors(simulate, edges, solution, rate="laplacian(u)"):
    """The largest error at t = 1/32, on cells that are not square."""
    errors = []
    for n in (8, 16, 32):
        state = simulate(f"""grid {n} x {n * 3 // 2}
            spacing 1 / width, 1 / height
            timestep 1 / {32 * n * n}
            {solution}
            field u = exact; field error = 0
            edges u: {edges}
            every {n * n} {{ pass measure {{ error' = u - exact }} }}
            equations e by midpoint {{ du/dt = {rate} }}""", n * n + 1)
        errors.append(abs(state["error"]).max())
    return errors


@pytest.mark.parametrize("kinds", [["dirichlet"] * 4, ["neumann"] * 4, ["robin"] * 4,
                                   ["neumann", "robin", "dirichlet", "neumann"]], ids="-".join)
def test_second_order_at_walls(simulate, kinds):
    edges = ", ".join(f"{side} {CONDITIONS[kind].format(slope)}"
                      for (side, slope), kind in zip(OUTWARD.items(), kinds))
    assert orders(heat_errors(simulate, edges, SOLUTION)) == pytest.approx([2, 2], abs=0.2)


@pytest.mark.parametrize("edges, exact", [
    ("periodic", "exp(-8 * pi ^ 2 * time) * sin(2 * pi * position.x + 1) * cos(2 * pi * position.y + 2)"),
    ("mirror", "exp(-5 * pi ^ 2 * time) * cos(pi * position.x) * cos(2 * pi * position.y)"),
    ("clamp", "exp(-5 * pi ^ 2 * time) * cos(pi * position.x) * cos(2 * pi * position.y)"),
    ("dirichlet(0), left periodic",
     "exp(-5 * pi ^ 2 * time) * sin(2 * pi * position.x + 1) * sin(pi * position.y)"),
])
def test_second_order_at_plain_edges(simulate, edges, exact):
    assert orders(heat_errors(simulate, edges, f"const exact = {exact}")) == pytest.approx([2, 2], abs=0.2)


def test_second_order_with_a_varying_diffusivity(simulate):
    edges = "dirichlet(exact), left neumann(-along_x)"
    source = "(6.25 * position.x - 3.125) * exact - along_x"
    errors = heat_errors(simulate, edges, SOLUTION, f"div((0.5 + position.x) * grad(u)) + {source}")
    assert orders(errors) == pytest.approx([2, 2], abs=0.2)


NONLINEAR = ["laplacian(u ^ 2) / 2", "div(u * grad(u))", "diffusion(u, u)", "div(grad(u * u)) / 2"]


@pytest.mark.parametrize("rate", NONLINEAR)
def test_second_order_with_nonlinear_diffusion(simulate, rate):
    solution = SOLUTION.replace("exact = fade", "exact = 0.6 + 0.4 * fade").replace("2 * fade", "0.8 * fade")
    source = "6.25 * (exact - 0.6) * (exact - 1) - along_x ^ 2 - (0.4 * along_y) ^ 2"
    errors = heat_errors(simulate, "dirichlet(exact), left neumann(-along_x)", solution, f"{rate} + {source}")
    assert orders(errors) == pytest.approx([2, 2], abs=0.25)


@pytest.mark.parametrize("rate", NONLINEAR)
def test_a_wall_at_zero_drains_a_porous_medium(simulate, rate):
    state = simulate(f"""grid 8 x 1
        spacing 1 / width
        timestep 0.2 / width ^ 2
        field u = 0.5
        edges u: left dirichlet(1), right dirichlet(0)
        equations by rk4 {{ du/dt = {rate} }}""", 1000, compare=True)
    assert state["u"][0] == pytest.approx(np.sqrt(1 - (np.arange(8) + 0.5) / 8), abs=1e-4)


def test_a_flux_through_a_wall_takes_the_walls_value(simulate):
    state = simulate("""grid 4 x 1, edges left dirichlet(3), right dirichlet(0)
        field u = 1; field p = 0
        edges p: neumann(1)
        field carried = div(vec2(u * u, 0))
        field driven = div(u * grad(p))""", 0)
    assert state["carried"][0].tolist() == [1 - 9, 0, 0, 0 - 1]
    assert state["driven"][0].tolist() == [3, 0, 0, 0]


def test_an_inflow_carries_the_walls_value(simulate):
    state = simulate("""grid 8 x 1, edges mirror, left dirichlet(1)
        timestep 1
        field u = 0
        equations { du/dt = -advection(1, u) }""", 5)
    assert state["u"][0].tolist() == [1, 1, 1, 1, 1, 0, 0, 0]


def test_order_of_each_operator(simulate):
    # With X = 2 pi x and Y = 4 pi y, in units where each derivative brings a factor of 1 or 2.
    operators = {
        "laplacian(u)": ("-5 * u", 2), "laplacian9(u)": ("-5 * u", 2), "biharmonic(u)": ("25 * u", 2),
        "ddx(u)": ("cos(X) * cos(Y)", 2), "grad(u).y": ("-2 * sin(X) * sin(Y)", 2),
        "ddy(ddy(u))": ("-4 * u", 2),
        "ddx(ddx(ddx(u)))": ("-cos(X) * cos(Y)", 2), "ddx(ddy(u))": ("-2 * cos(X) * sin(Y)", 2),
        "div(vec2(u, sin(Y)))": ("cos(X) * cos(Y) + 2 * cos(Y)", 2),
        "curl(vec2(sin(Y), u))": ("cos(X) * cos(Y) - 2 * cos(Y)", 2),
        "diffusion(2 + sin(X), u)": ("cos(X) ^ 2 * cos(Y) - 5 * (2 + sin(X)) * u", 2),
        "advection(vec2(cos(Y), -1), u)": ("cos(X) * cos(Y) ^ 2 + 2 * sin(X) * sin(Y)", 1),
    }
    fields = "".join(f"field e{i} = {given} - ({exact})\n"
                     for i, (given, (exact, _)) in enumerate(operators.items()))
    errors = []
    for n in (16, 32):
        state = simulate(f"""grid {n} x {3 * n // 2}
            spacing 2 * pi / width, 2 * pi / height
            const X = position.x; const Y = 2 * position.y
            field u = sin(X) * cos(Y)\n{fields}""", 0)
        errors.append([abs(state[f"e{i}"]).max() for i in range(len(operators))])
    assert orders(errors)[0] == pytest.approx([order for _, order in operators.values()], abs=0.15)


def test_stencils(simulate):
    state = simulate("""grid 5 x 5
        field u = x == 2 && y == 2
        field nine = 6 * laplacian9(u)
        fn flux(f) = -3 * grad(f)
        field compact = div(flux(u))
        field upwind = advection(vec2(1, -2), u)""", 0)
    assert np.round(state["nine"][1:4, 1:4], 5).tolist() == [[1, 4, 1], [4, -20, 4], [1, 4, 1]]
    assert state["compact"][2].tolist() == [0, -3, 12, -3, 0]
    assert state["upwind"][1:4, 1:4].tolist() == [[0, -2, 0], [0, 3, -1], [0, 0, 0]]


@pytest.mark.parametrize("rate", ["laplacian(u)", "diffusion(1 + u / 4, u)",
                                  "div(grad(u) - 0.2 * u * grad(y))", "-biharmonic(u) / 8"])
def test_nothing_crosses_a_mask(simulate, rate):
    state = simulate(f"""grid 24 x 24
        timestep 0.1
        const inside = distance(cell, vec2(11.5)) < 9 && x != 12
        mask inside
        field start = inside ? (x < 12) * random() : 7
        field u = start
        equations e by rk4 {{ du/dt = {rate} }}""", 200)
    start, u = state["start"], state["u"]
    left = (start != 7) & (np.arange(24) < 12)
    assert u[left].sum() == pytest.approx(start[left].sum(), rel=1e-5)
    assert abs(u - start)[left].mean() > 0.1
    np.testing.assert_array_equal(u[~left], start[~left])


def test_one_row_is_one_dimension(simulate):
    state = simulate("""grid 8 x 1, edges dirichlet(0), right dirichlet(8)
        timestep 0.4
        field u = 0
        equations e { du/dt = laplacian(u) }""", 400)
    assert state["u"][0] == pytest.approx(np.arange(8) + 0.5, abs=1e-4)


def test_a_noisy_wall_is_one_draw_for_all_who_read_it(simulate):
    state = simulate("""grid 4 x 4
        field u = 0; field near = u[-1, 0]; field far = u[-2, 1]; field later = random()
        edges u: dirichlet(random())""", 0)
    assert state["near"][:, 0].all()
    np.testing.assert_array_equal(state["near"][1:, 0], state["far"][:3, 1])
    plain = simulate("grid 4 x 4\nfield later = random()", 0)
    np.testing.assert_array_equal(state["later"], plain["later"])


def test_noise_is_drawn_once_a_step(simulate):
    source = "grid 32 x 32\ntimestep 1\nfield u = 0\nequations e by {} {{ du/dt = normal() }}"
    euler, rk4 = (simulate(source.format(method), 4)["u"] for method in ("euler", "rk4"))
    assert euler.var() == pytest.approx(4, rel=0.15)
    np.testing.assert_allclose(rk4, euler, atol=1e-5)
