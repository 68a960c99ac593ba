"""A city in the middle of a disaster, made without the simulation, for drawing."""

import math
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from mrtable.display.bodies import Body
from mrtable.mr_core.pose import Pose
from mrtable.mr_core.scene import Backdrop, Field, RobotFigure, Scene, Solid, Token, Zone

TABLE = (0.93, 0.52)
COLUMNS, ROWS = 93, 52
WIND = (0.03, 0.012)
GAS_SOURCE = (-0.235, -0.1)
RADIATION_SOURCE = (0.3, -0.095)
FIRES = ((0.115, 0.15, 0.055), (0.245, 0.165, 0.028), (-0.14, 0.02, 0.03))
ROLES = ("ambulance", "brigade", "police")
ROBOT_POSES = (
    (-0.3, -0.085, 3.4), (0.03, 0.09, 0.5), (0.135, -0.085, -0.1), (-0.225, 0.09, 1.7),
    (0.365, 0.075, 2.8), (-0.045, -0.16, 1.5), (-0.4, 0.075, 0.1), (0.19, 0.02, 1.4),
    (-0.13, -0.075, 0.2), (0.415, -0.09, 3.0), (-0.05, 0.2, -1.5), (0.19, -0.2, 1.6),
    (-0.225, -0.2, 1.5), (-0.12, 0.085, 3.1), (0.27, 0.08, 3.2), (-0.045, 0.0, 1.5),
    (-0.225, 0.21, -1.6), (0.04, -0.08, 0.0), (-0.31, 0.08, 0.0), (0.335, 0.2, -1.5),
    (0.34, -0.2, 1.0), (-0.235, -0.01, 1.6),
)  # fmt: skip


def rectangle(left, bottom, right, top):
    return ((left, bottom), (right, bottom), (right, top), (left, top))


def _wall(start, end, material):
    along = np.subtract(end, start)
    side = np.array([-along[1], along[0]]) / np.hypot(*along) * 0.002
    corners = np.array([start - side, end - side, end + side, start + side])
    return Solid(tuple(map(tuple, corners.tolist())), material, 0.02)


def _backdrop():
    ell = (
        (-0.43, 0.115),
        (-0.26, 0.115),
        (-0.26, 0.225),
        (-0.34, 0.225),
        (-0.34, 0.18),
        (-0.43, 0.18),
    )
    wedge = ((0.225, -0.045), (0.33, -0.045), (0.33, 0.01), (0.295, 0.045), (0.225, 0.045))
    skewed = ((0.372, 0.12), (0.44, 0.112), (0.448, 0.215), (0.38, 0.223))
    buildings = (
        Solid(ell, "concrete", 0.05),
        Solid(rectangle(-0.19, 0.12, -0.08, 0.225), "steel", 0.04),
        Solid(rectangle(-0.015, 0.125, 0.16, 0.215), "wood", 0.035),
        Solid(rectangle(0.215, 0.12, 0.305, 0.225), "concrete", 0.06),
        Solid(skewed, "wood", 0.03),
        Solid(rectangle(-0.43, -0.045, -0.275, 0.04), "steel", 0.035),
        Solid(rectangle(-0.19, -0.04, -0.08, 0.05), "wood", 0.03),
        Solid(rectangle(-0.01, -0.045, 0.15, 0.05), "concrete", 0.06),
        Solid(wedge, "concrete", 0.045),
        Solid(rectangle(-0.19, -0.225, -0.08, -0.115), "concrete", 0.055),
        Solid(rectangle(-0.01, -0.22, 0.06, -0.125), "wood", 0.03),
        Solid(rectangle(0.225, -0.225, 0.305, -0.145), "steel", 0.045),
    )
    walls = (
        _wall((0.385, -0.045), (0.385, 0.03), "lead"),
        _wall((0.375, -0.14), (0.45, -0.165), "concrete"),
        _wall((0.375, -0.225), (0.45, -0.225), "water"),
        _wall((-0.28, -0.235), (-0.28, -0.16), "steel"),
    )
    zones = (
        Zone("refuge", rectangle(-0.44, -0.235, -0.3, -0.115)),
        Zone("fuel", rectangle(0.4, -0.04, 0.45, 0.03)),
    )
    return Backdrop(TABLE, walls, buildings, zones)


def _debris():
    random = np.random.default_rng(5)
    heaps = (
        [(0.112, -0.175, 0.03)] * 12 + [(0.215, -0.085, 0.018)] * 4 + [(-0.045, 0.11, 0.018)] * 4
    )
    pieces = []
    for index, (x, y, spread) in enumerate(heaps):
        corners = random.integers(4, 7)
        angles = (np.arange(corners) + random.uniform(-0.25, 0.25, corners)) * math.tau / corners
        radius = random.uniform(0.006, 0.017)
        shape = np.cos(angles) + 1j * random.uniform(0.55, 0.9) * np.sin(angles)
        centre = complex(x, y) + complex(*random.uniform(-spread, spread, 2))
        outline = centre + radius * shape * np.exp(1j * random.uniform(0, math.tau))
        material = ("concrete", "concrete", "wood", "steel")[index % 4]
        points = tuple((point.real, point.imag) for point in outline.tolist())
        pieces.append(Solid(points, material, random.uniform(0.004, 0.018)))
    return tuple(pieces)


def field(name, strength):
    """From an array of 0..1, by rows from the top left."""
    levels = (np.clip(strength, 0, 1) * 255).astype(np.uint8)
    return Field(name, levels.shape[1], levels.shape[0], levels.tobytes())


def _cell_centres(columns=COLUMNS, rows=ROWS):
    x = ((np.arange(columns) + 0.5) / columns - 0.5) * TABLE[0]
    y = (0.5 - (np.arange(rows) + 0.5) / rows) * TABLE[1]
    return np.meshgrid(x, y)


@lru_cache(maxsize=2)
def _fields(tenths):
    random = np.random.default_rng(tenths)
    x, y = _cell_centres(62, 35)
    fire = scorch = np.zeros_like(x)
    for fire_x, fire_y, radius in FIRES:
        front = np.hypot(x - fire_x, 1.3 * (y - fire_y)) < radius
        fire = np.maximum(fire, front * (0.75 + 0.2 * np.sin(90 * x + 130 * y)))
        scorch = np.maximum(
            scorch, np.hypot(x - fire_x + 0.6 * radius, 1.5 * (y - fire_y)) < 1.2 * radius
        )
    fire, scorch = (each * random.uniform(0.95, 1, x.shape) for each in (fire, scorch))

    x, y = _cell_centres()
    along = np.maximum(x - GAS_SOURCE[0], 0)
    meander = 0.06 * along * np.sin(22 * along - 0.1 * tenths)
    width = 0.008 + 0.1 * along
    gas = np.exp(-(((y - GAS_SOURCE[1] - 0.12 * along - meander) / width) ** 2) / 2 - 4.5 * along)
    distance = np.hypot(x - RADIATION_SOURCE[0], y - RADIATION_SOURCE[1])
    return (
        field("fire", fire),
        field("scorch", scorch),
        field("gas", gas * (x > GAS_SOURCE[0])),
        field("radiation", -0.42 * np.log((distance + 0.006) / 0.16)),
    )


BACKDROP = _backdrop()
DEBRIS = _debris()


def bodies(count=6):
    """Stand near the city's robots, each with a made-up tag."""
    bits = np.random.default_rng(0).integers(0, 2, (count, 6, 6), np.uint8)
    patterns = [tuple(map(bytes, np.pad(np.pad(each, 1), 1, constant_values=1))) for each in bits]
    return [Body(Pose(*ROBOT_POSES[i]), 0.0125, 0.025, each) for i, each in enumerate(patterns)]


def city(time_s=20.0, robots=8, physical=6):
    """Robots wander a little with the time, and the fields change ten times a second."""
    figures = tuple(
        RobotFigure(
            index,
            x + 0.004 * math.sin(time_s + index),
            y + 0.004 * math.cos(1.3 * time_s + index),
            heading + 0.2 * math.sin(time_s),
            0.0125,
            "red",
            ROLES[index % 3],
            physical=index < physical,
        )
        for index, (x, y, heading) in enumerate(ROBOT_POSES[:robots])
    )
    tokens = (
        Token("victim", figures[0].x, figures[0].y, "carried", 0.7),
        Token("victim", -0.415, -0.14, "rescued"),
        Token("victim", -0.415, -0.165, "rescued"),
        Token("victim", 0.188, 0.19, "waiting", 0.25),
        Token("victim", 0.165, -0.235, "waiting", 0.6),
        Token("victim", -0.05, 0.16, "waiting", 0.9),
        Token("victim", 0.358, -0.02, "waiting", 0.5),
        Token("victim", 0.12, 0.09, "dead", 0.0),
        Token("gas_source", *GAS_SOURCE),
        Token("radiation_source", *RADIATION_SOURCE, label="Cs-137"),
    )
    return Scene(
        time_s,
        120 - time_s,
        BACKDROP,
        _fields(int(10 * time_s + 1e-6)),
        DEBRIS,
        tokens=tokens,
        robots=figures,
        wind=WIND,
        score={"red": 3.2},
        status="2 of 8 rescued",
    )


ZONE_KINDS = (
    "ice", "flood", "unstable_ground", "unstable_structure", "narrow", "trash", "noise",
    "interference", "humidity", "heat", "cold", "smoke", "fog", "dust", "cold_zone", "warm_zone",
    "hot_zone", "inlet", "outlet", "lava",
)  # fmt: skip
LAMPS = ((-0.37, -0.09), (-0.245, 0.17), (0.19, -0.11), (0.355, -0.2), (-0.045, -0.08))


@lru_cache(maxsize=2)
def _weather(tenths, speed):
    x, y = _cell_centres()
    smoke = np.zeros_like(x)
    for fire_x, fire_y, radius in FIRES:
        along = np.maximum(x - fire_x, 0)
        middle = fire_y - 0.25 * along + 0.08 * along * np.sin(18 * along - 0.1 * tenths)
        distance = np.hypot(y - middle, np.minimum(x - fire_x, 0))
        smoke += np.exp(-((distance / (0.8 * radius + 0.2 * along)) ** 2) - 2.5 * along)
    lights = [(*lamp, 0.06) for lamp in LAMPS] + [(*at, 2 * radius) for *at, radius in FIRES]
    light = sum(np.exp(-((np.hypot(x - a, y - b) / reach) ** 2)) for a, b, reach in lights)
    swirl = 0.5 * np.sin(14 * x + 9 * y + 0.03 * tenths) - 0.25
    return {
        "smoke": field("smoke", smoke),
        "darkness": field("darkness", 1 - light * (1 + 0.02 * math.sin(tenths))),
        "rain": field("rain", np.full_like(x, 0.9)),
        "snow": field("snow", np.full_like(x, 0.9)),
        "fog": field("fog", 0.4 - 1.6 * x),
        "dust": field("dust", 1.2 * np.exp(-((np.hypot(x - 0.12, y + 0.16) / 0.12) ** 2))),
        "wind_x": field("wind_x", 0.504 + speed * np.cos(swirl)),
        "wind_y": field("wind_y", 0.504 + speed * np.sin(swirl)),
    }


def city_in(*names, time_s=20.0, speed=0.1):
    """The city with more fields, in a wind of up to 0.5 m/s. At night its lamps are lit."""
    scene, weather = city(time_s), _weather(int(10 * time_s + 1e-6), speed)
    lamps = tuple(Token("lamp", *at) for at in LAMPS if "darkness" in names)
    return replace(
        scene,
        fields=scene.fields + tuple(weather[name] for name in (*names, "wind_x", "wind_y")),
        tokens=scene.tokens + lamps,
        wind=(0.97 * speed, -0.25 * speed),
        wind_range=0.5,
    )


def stormy_night(time_s=20.0):
    return city_in("darkness", "rain", "smoke", time_s=time_s, speed=0.3)


def zone_sampler():
    """One zone of each kind, in rows."""
    zones = []
    for index, kind in enumerate(ZONE_KINDS):
        left, top = -0.44 + 0.18 * (index % 5), 0.225 - 0.12 * (index // 5)
        width = 0.005 if kind in ("inlet", "outlet") else 0.16
        zones.append(Zone(kind, rectangle(left, top - 0.1, left + width, top)))
    return Scene(0.0, 60.0, Backdrop(TABLE, zones=tuple(zones)))
