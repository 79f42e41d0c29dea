"""The arithmetic of the benchmarks' kernels, for the peers that trace Python to compile it."""

from collections.abc import Callable
from itertools import product
from typing import Any, Protocol


class Cell(Protocol):
    """A cell of the input, or all of them at once, in a peer's own terms."""

    functions: Any  # has `exp`, `maximum` and `where`
    others: list[Any]  # this cell of each further input

    def near(self, *offset: int) -> Any:
        """A neighbour as a float. Past an edge it is the nearest cell."""


Formula = Callable[[Cell], Any]

CUBE = list(product((-1, 0, 1), repeat=3))
ROUNDS = 100


def add(terms: Any) -> Any:
    """Unlike `sum`, it starts with no zero, which a compiler of floats has to keep."""
    total, *rest = terms
    for term in rest:
        total = total + term
    return total


def along(cell: Cell, rank: int, axis: int, step: int) -> Any:
    return cell.near(*(step * (each == axis) for each in range(rank)))


def around(cell: Cell, rank: int, distance: int) -> Any:
    return add(along(cell, rank, axis, way * distance) for axis in range(rank) for way in (-1, 1))


def star5(cell: Cell) -> Any:
    return 0.5 * cell.near(0, 0) + 0.125 * around(cell, 2, 1)


def star7(cell: Cell) -> Any:
    return 0.25 * cell.near(0, 0, 0) + 0.125 * around(cell, 3, 1)


def star_4d(cell: Cell) -> Any:
    return -8 * cell.near(0, 0, 0, 0) + around(cell, 4, 1)


def star25(cell: Cell) -> Any:
    weights = enumerate((1.6, -0.2, 0.025397, -0.001786), 1)
    return -8.541667 * cell.near(0, 0, 0) + add(w * around(cell, 3, r) for r, w in weights)


def box27(cell: Cell) -> Any:
    return add(cell.near(*offset) for offset in CUBE) * (1 / 27)


def blur17(axis: int) -> Formula:
    return lambda cell: add((9 - abs(i)) * along(cell, 3, axis, i) for i in range(-8, 9)) * (1 / 81)


def mean9(cell: Cell) -> Any:
    return add(cell.near(0, dy, 0) for dy in range(-4, 5)) * (1 / 9)


def mean25(cell: Cell) -> Any:
    return add(cell.near(0, dy, dx) for dy in range(-2, 3) for dx in range(-2, 3)) * (1 / 25)


def maximum7(cell: Cell) -> Any:
    most = cell.near(-3, 0, 0)
    for dz in range(-2, 4):
        most = cell.functions.maximum(most, cell.near(dz, 0, 0))
    return most


def decay(cell: Cell) -> Any:
    total = cell.near(0, 0, 6)
    for dx in range(4, -7, -2):
        total = 0.5 * total + cell.near(0, 0, dx)
    return total


def rank27(cell: Cell) -> Any:
    centre = cell.near(0, 0, 0)
    return add(cell.functions.where(cell.near(*at) < centre, 1.0, 0.0) for at in CUBE if any(at))


def gauss_2d(cell: Cell) -> Any:
    binomial = list(enumerate((1, 4, 6, 4, 1), -2))
    return add(a * b * cell.near(dy, dx) for dy, a in binomial for dx, b in binomial) / 256


def wave(cell: Cell) -> Any:
    now, (old, speed) = cell.near(0, 0, 0), cell.others
    curve = -7.5 * now + 4 / 3 * around(cell, 3, 1) - 1 / 12 * around(cell, 3, 2)
    return 2 * now - old + speed * speed * curve


def bilateral(cell: Cell) -> Any:
    values = [cell.near(*offset) for offset in CUBE]
    steps = [value - cell.near(0, 0, 0) for value in values]
    weights = [
        cell.functions.exp(-8 * step * step - 0.5 * (dz * dz + dy * dy + dx * dx))
        for step, (dz, dy, dx) in zip(steps, CUBE)
    ]
    return add(weight * value for weight, value in zip(weights, values)) / add(weights)


def logistic(value: Any) -> Any:
    return 2.9 * value * (1 - value)


def iterate(cell: Cell) -> Any:
    value = cell.near(0, 0, 0)
    for _ in range(ROUNDS):
        value = logistic(value)
    return value


# D3Q19, as (z, y, x).
VELOCITIES = list(
    zip(
        (0, 0, 0, 0, 0, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0, -1, 1, -1, 1),
        (0, 0, 0, 1, -1, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 1, -1),
        (0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0),
    )
)


def collide(pulled: list[Any]) -> list[Any]:
    """The collision of lattice Boltzmann, on what has streamed in along each velocity."""
    rho = add(pulled)
    flow = [
        add(c[axis] * f for c, f in zip(VELOCITIES, pulled) if c[axis]) / rho for axis in range(3)
    ]
    squared = 1.5 * add(u * u for u in flow)
    results = [pulled[0] + 1.7 * (rho * (1 - squared) / 3 - pulled[0])]
    for i in range(1, len(pulled)):
        cu = 3 * add(c * u for c, u in zip(VELOCITIES[i], flow) if c)
        weight = 1 / 18 if i < 7 else 1 / 36
        balance = weight * rho * (1 + cu + 0.5 * cu * cu - squared)
        results.append(pulled[i] + 1.7 * (balance - pulled[i]))
    return results
