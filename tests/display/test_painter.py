import math
from itertools import combinations

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from mrtable.display.canvas import Canvas
from mrtable.mr_core.scene import Backdrop, Ball, RobotFigure, Scene, Solid, Token, Zone
from support.scenes import TABLE, ZONE_KINDS, city, field, rectangle

# One pixel to the millimetre, with the origin at (200, 150).
GLASS = (0.4, 0.3)
PIXELS = (400, 300)
EMPTY = Scene(0.0, 60.0, Backdrop(GLASS))
ROBOT = RobotFigure(3, 0.0, 0.0, 0.0, 0.0125, "red", "ambulance", physical=True)


def picture(scene, glass=GLASS, size_px=PIXELS):
    canvas = Canvas(glass, size_px)
    canvas.show(scene)
    return canvas.pixels()[..., :3].astype(int)


def change(base=EMPTY, glass=GLASS, size_px=PIXELS, **parts):
    """How much each pixel differs once the parts are in the scene."""
    before, after = (picture(each, glass, size_px) for each in (base, replace(base, **parts)))
    return np.abs(after - before).max(axis=2)


def centre_of(weights):
    rows, columns = np.indices(weights.shape) + 0.5
    return np.average(columns, weights=weights), np.average(rows, weights=weights)


def distances_from(x, y):
    rows, columns = np.indices(PIXELS[::-1]) + 0.5
    return np.hypot(columns - x, rows - y)


def patch_of(name, rows=slice(5, 10), columns=slice(25, 30)):
    """By default, a 50 mm square round the pixel (275, 75)."""
    strength = np.zeros((30, 40))
    strength[rows, columns] = 1
    return (field(name, strength),)


@pytest.mark.parametrize(
    ("table", "size_px", "expected"),
    [
        (GLASS, PIXELS, (300.3, 99.4)),
        (GLASS, (440, 300), (330.33, 99.4)),
        ((0.8, 0.3), PIXELS, (250.15, 124.7)),
        ((0.25, 0.15), PIXELS, (360.48, 69.04)),
    ],
    ids=["same size", "oblong pixels", "wide field", "small field"],
)
def test_things_stand_true_to_a_fraction_of_a_pixel_with_y_up(table, size_px, expected):
    base = replace(EMPTY, backdrop=Backdrop(table))
    drawn = change(base, size_px=size_px, tokens=(Token("landmark", 0.1003, 0.0506),))
    assert centre_of(drawn) == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize("kind", ["walls", "buildings"])
def test_a_solid_covers_its_footprint_and_no_more(kind):
    def built_of(material):
        solid = Solid(rectangle(-0.1, 0.02, -0.04, 0.06), material, 0.04)
        return Backdrop(GLASS, **{kind: (solid,)})

    drawn = change(replace(EMPTY, backdrop=built_of("wood")), backdrop=built_of("water"))
    rows, columns = np.nonzero(drawn > drawn[90:130, 100:160].mean() / 3)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (100, 159, 90, 129)


def test_debris_is_drawn_where_it_lies_whatever_it_is_made_of():
    piece = Solid(rectangle(0.05, -0.08, 0.07, -0.06), "cheese", 0.01)
    rows, columns = np.nonzero(change(debris=(piece,)) > 25)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (250, 269, 210, 229)


def test_a_collapsed_building_vanishes_from_under_unchanged_fields():
    standing = city()
    fallen = replace(standing, backdrop=replace(standing.backdrop, buildings=()))
    canvas = Canvas(TABLE, (465, 260))
    canvas.show(standing)
    canvas.show(fallen)
    assert np.array_equal(canvas.pixels()[..., :3], picture(fallen, TABLE, (465, 260)))


@pytest.mark.parametrize("name", ["fire", "scorch", "gas", "radiation", "pollen"])
def test_a_field_is_drawn_over_its_own_cells(name):
    assert centre_of(change(fields=patch_of(name))) == pytest.approx((275, 75), abs=5)


@pytest.mark.parametrize("name", ["fire", "gas"])
def test_an_empty_field_draws_nothing(name):
    assert not change(fields=(field(name, np.zeros((30, 40))),)).any()


@pytest.mark.parametrize("wind", [(0, 0), (-0.1, 0.1), (0.1, -0.02)])
def test_fire_burns_orange_and_flickers_all_over_the_table(wind):
    burning = replace(EMPTY, fields=patch_of("fire", slice(None), slice(None)), wind=wind)
    now, later = (picture(replace(burning, time_s=time_s)) for time_s in (500.0, 500.1))
    for corner in (np.s_[:60, :60], np.s_[:60, -60:], np.s_[-60:, :60], np.s_[-60:, -60:]):
        blue, green, red = now[corner].mean(axis=(0, 1))
        assert red > 200 > green > blue
        assert np.abs(later - now)[corner].mean() > 5


@pytest.mark.parametrize("status", ["ok", "lost"])
def test_nothing_near_a_tag_is_brighter_than_its_paper(status):
    neighbour = replace(ROBOT, id=4, x=0.03, heading=math.pi)
    scene = replace(
        EMPTY,
        fields=patch_of("fire", slice(None), slice(None)),
        robots=(replace(ROBOT, status=status), neighbour),
        tokens=(Token("victim", 0, 0, "carried"), Token("victim", -0.02, 0, "waiting")),
        balls=(Ball(0, 0.02, 0.005),),
        banner="Stopped: press Enter to carry on",
    )
    tag_corner_and_parallax_mm = math.hypot(12.5, 12.5) + 13
    assert picture(scene)[distances_from(200, 150) < tag_corner_and_parallax_mm].max() < 90


def test_only_a_virtual_robot_is_given_a_body():
    body = distances_from(200, 150) < 12
    assert np.ptp(picture(replace(EMPTY, robots=(ROBOT,)))[body], axis=0).max() == 0
    assert picture(replace(EMPTY, robots=(replace(ROBOT, physical=False),)))[body].max() > 200


def test_the_pointer_turns_anticlockwise_with_the_heading():
    drawn = picture(replace(EMPTY, robots=(replace(ROBOT, heading=math.pi / 2),)))
    outside_the_ring = (distances_from(200, 150) > 34) & (distances_from(200, 150) < 45)
    white = (drawn.min(axis=2) > 200) & outside_the_ring
    white[150:] = False
    assert centre_of(white) == pytest.approx((200, 115), abs=1.5)


@pytest.mark.parametrize(
    "others",
    [(), (replace(ROBOT, id=4, x=-0.04),)],
    ids=["alone", "with a robot close behind"],
)
def test_a_carried_victim_shows_beside_its_physical_carrier(others):
    base = replace(EMPTY, robots=(ROBOT, *others))
    bare, laden = picture(base), picture(replace(base, tokens=(Token("victim", 0, 0, "carried"),)))
    turned_white = (laden.min(axis=2) > 200) & (bare.min(axis=2) < 100)
    assert turned_white.sum() > 20
    assert distances_from(200, 150)[turned_white].max() < 50


def test_a_carried_victim_stays_in_view_at_the_edge_of_the_table():
    base = replace(EMPTY, robots=(replace(ROBOT, x=-0.185),))
    assert (change(base, tokens=(Token("victim", -0.185, 0, "carried"),)) > 150).sum() > 40


def _robots(key, values):
    return [{"robots": (replace(ROBOT, **{key: value}),)} for value in values]


def _tokens(*descriptions):
    return [{"tokens": (Token(kind, 0, 0, *rest),)} for kind, *rest in descriptions]


def _zone(kind):
    return {"backdrop": Backdrop(GLASS, zones=(Zone(kind, rectangle(0, 0, 0.1, 0.1)),))}


ALTERNATIVES = {
    "roles": _robots("role", ["ambulance", "brigade", "police", "any"]),
    "teams": _robots("team", ["red", "blue", "green"]),
    "ids": _robots("id", [1, 7, 117]),
    "statuses": _robots("status", ["ok", "lost", "down", "trapped", "error"]),
    "victims": _tokens(*[("victim", each) for each in ("waiting", "carried", "rescued", "dead")]),
    "health": _tokens(*[("victim", "waiting", each) for each in (0.0, 0.2, 0.6, 1.0)]),
    "kinds": _tokens(
        ["landmark"],
        ["goal"],
        ["gas_source"],
        ["radiation_source"],
        ["lamp"],
        ["blast"],
        ["teapot"],
    ),
    "labels": _tokens(("goal", "", 1, "A"), ("goal", "", 1, "two\nlines\0")),
    "zones": [_zone(kind) for kind in ("refuge", "fuel", *ZONE_KINDS)],
    "balls": [{"balls": (Ball(0, 0, radius),)} for radius in (0.005, 0.01)],
    "scores": [{"score": {"red": 1.0}}, {"score": {"red": 1.5}}, {"score": {"blue": 1.0}}],
    "clocks": [{"seconds_left": each} for each in (59.0, 0.0, math.inf)],
    "words": [{"status": "1 of 8 rescued"}, {"banner": "Stopped"}, {"banner": "long " * 500}],
}


@pytest.mark.parametrize("subject", ALTERNATIVES)
def test_alternatives_can_be_told_apart_without_colour(subject):
    scenes = [EMPTY] + [replace(EMPTY, **parts) for parts in ALTERNATIVES[subject]]
    greys = [picture(scene) @ (0.114, 0.587, 0.299) for scene in scenes]
    for first, second in combinations(greys, 2):
        assert (np.abs(first - second) > 15).sum() >= 5


def test_the_score_status_and_clock_hide_little():
    base = replace(EMPTY, seconds_left=math.inf)
    drawn = change(base, seconds_left=60, score={"red": 2, "blue": 10}, status="3 of 8 rescued")
    assert (drawn > 0).mean() < 0.025
    assert not drawn[20:].any()


def test_the_banner_hides_little_and_steps_aside_for_a_physical_robot():
    alone = change(banner="All robots stopped.") > 0
    assert alone.mean() < 0.03
    assert centre_of(alone) == pytest.approx((200, 150), abs=2)
    beside = change(replace(EMPTY, robots=(ROBOT,)), banner="All robots stopped.")
    assert not beside[distances_from(200, 150) < 31].any()
    assert (beside > 100).sum() == pytest.approx(
        (change(banner="All robots stopped.") > 100).sum(), rel=0.1
    )


@pytest.mark.parametrize("counts", [(1, 0), (14, 3), (2, 40)])
def test_the_rescued_can_be_counted_inside_their_own_refuge(counts):
    zones = tuple(Zone("refuge", rectangle(x, -0.06, x + 0.12, 0.06)) for x in (-0.15, 0.03))
    heaps = [Token("victim", x, 0, "rescued") for x in (-0.03, 0.03)]
    tokens = (heaps[0],) * counts[0] + (heaps[1],) * counts[1]
    drawn = change(replace(EMPTY, backdrop=Backdrop(GLASS, zones=zones)), tokens=tokens) > 20
    for left, count in zip((50, 230), counts, strict=True):
        inside = drawn[90:210, left : left + 120]
        assert cv2.connectedComponents(inside.astype(np.uint8))[0] - 1 == count
        inside[:] = False
    assert not drawn.any()


@pytest.mark.parametrize("size_px", [(16, 9), (84, 84), (100, 333)])
def test_a_city_can_be_drawn_on_a_tiny_or_oddly_shaped_picture(size_px):
    assert picture(replace(city(), banner="Stopped"), TABLE, size_px).std() > 5


def test_things_off_the_table_are_not_seen():
    far = Solid(rectangle(5, 5, 5.02, 5.02), "wood", 0.01)
    assert not change(
        debris=(far,), robots=(replace(ROBOT, x=-9.0),), tokens=(Token("victim", 0, 3),)
    ).any()
