import math

import numpy as np
import pytest
from msgspec.structs import replace

from mrtable.display.canvas import Canvas
from mrtable.mr_core.scene import Backdrop, RobotFigure, Scene, Solid, Token, Zone
from support.scenes import TABLE, ZONE_KINDS, city_in, field, rectangle, stormy_night, zone_sampler

# One pixel to the millimetre, with the origin at (200, 150).
GLASS = (0.4, 0.3)
PIXELS = (400, 300)
EMPTY = Scene(7.0, math.inf, Backdrop(GLASS))
ROBOT = RobotFigure(3, 0.0, 0.0, 0.0, 0.0125, "red", "ambulance", physical=True)
HOUSE = Solid(rectangle(-0.05, -0.05, 0.05, 0.05), "concrete", 0.04)
WEATHER = ("smoke", "fog", "dust", "rain", "snow", "darkness")
FROM_CENTRE = np.hypot(*(np.indices(PIXELS[::-1]) + 0.5 - np.reshape([150, 200], (2, 1, 1))))


def picture(base=EMPTY, glass=GLASS, size_px=PIXELS, **parts):
    canvas = Canvas(glass, size_px)
    canvas.show(replace(base, **parts))
    return canvas.pixels()[..., :3].astype(int)


def change(base=EMPTY, **parts):
    return np.abs(picture(base, **parts) - picture(base)).max(axis=2)


def filled(name, level=1.0, where=np.s_[:]):
    strength = np.zeros((30, 40))
    strength[where] = level
    return field(name, strength)


def zoned(kind, level=1.0, outline=None, **solids):
    zone = Zone(kind, outline or rectangle(-0.04, -0.04, 0.04, 0.04), level)
    return Backdrop(GLASS, zones=(zone,), **solids)


def best_shift(before, after, shifts):
    """The move, as (right, down), that best turns one picture into the other."""
    before, after = before - before.mean(), after - after.mean()
    return max(shifts, key=lambda shift: (np.roll(before, shift, (1, 0)) * after).sum())


@pytest.mark.parametrize("name", WEATHER)
def test_weather_is_drawn_where_it_is_and_more_where_it_is_stronger(name):
    weak, strong = (change(fields=(filled(name, each, np.s_[:, 25:]),)) for each in (0.3, 1.0))
    assert 0 < 1.5 * weak[:, 260:].mean() < strong[:, 260:].mean()
    assert not strong[:, :190].any()
    assert not change(fields=(filled(name, 0.0),)).any()


@pytest.mark.parametrize("name", WEATHER)
def test_a_building_shows_through_the_thickest_weather(name):
    drawn = change(replace(EMPTY, fields=(filled(name),)), backdrop=Backdrop(GLASS, (), (HOUSE,)))
    assert np.percentile(drawn[115:185, 165:235], 5) >= 6


@pytest.mark.parametrize("name", ["smoke", "fog", "dust"])
@pytest.mark.parametrize(("wind", "shift"), [((0.2, 0), (10, 0)), ((0, 0.2), (0, -10))])
def test_clouds_drift_downwind(name, wind, shift):
    base = replace(EMPTY, wind=wind)
    now, later = (change(replace(base, time_s=each), fields=(filled(name),)) for each in (7.8, 8.3))
    assert best_shift(now, later, [(0, 0), (10, 0), (-10, 0), (0, 10), (0, -10)]) == shift


def test_smoke_glows_near_a_fire():
    burning = replace(EMPTY, fields=(filled("fire", 1.0, np.s_[12:18, 5:11]),))
    blue, _, red = picture(burning, fields=(*burning.fields, filled("smoke"))).transpose(2, 0, 1)
    near, far = np.s_[120:180, 125:135], np.s_[120:180, 300:]
    assert (red - blue)[near].mean() > (red - blue)[far].mean() + 25


@pytest.mark.parametrize("east", [-0.25, 0.25])
def test_rain_leans_with_the_wind(east):
    drawn = change(replace(EMPTY, wind=(east, 0)), fields=(filled("rain"),))
    assert best_shift(drawn, drawn, [(-4, 4), (0, 5), (4, 4)]) == (math.copysign(4, east), 4)


def test_night_dims_the_town_and_its_debris_but_not_robots_flames_or_the_score():
    day = replace(
        EMPTY,
        backdrop=Backdrop(GLASS, (), (HOUSE,)),
        fields=(filled("fire", 1.0, np.s_[20:26, 2:8]),),
        debris=(Solid(rectangle(0.1, -0.12, 0.14, -0.08), "wood", 0.01),),
        robots=(replace(ROBOT, x=0.12, y=0.08),),
        score={"red": 8},
    )
    before, after = picture(day), picture(day, fields=(*day.fields, filled("darkness")))
    for dimmed in (np.s_[110:190, 160:240], np.s_[235:265, 305:335]):
        assert after[dimmed].mean() < 0.6 * before[dimmed].mean()
    for bright in (np.s_[30:110, 280:360], np.s_[200:260, 20:80], np.s_[:14, 170:230]):
        assert after[bright].max() > 0.95 * before[bright].max()


def test_a_gap_in_the_darkness_is_a_pool_of_warm_light():
    darkness = np.ones((30, 40))
    darkness[10:20, 15:25] = 0
    blue, _, red = picture(fields=(field("darkness", darkness),))[150, 200] - picture()[150, 200]
    assert red > 25
    assert red > blue


def test_a_lamp_lights_the_ground_round_it():
    drawn = change(tokens=(Token("lamp", 0, 0),))
    assert drawn[FROM_CENTRE < 20].min() > 20
    assert not drawn[FROM_CENTRE > 52].any()


def test_a_blast_flashes_then_fades_as_its_ring_runs_out_to_its_radius():
    flash, middle, late, over = (
        change(tokens=(Token("blast", 0, 0, level=level, radius=0.1),))
        for level in (1.0, 0.5, 0.1, 0.0)
    )
    assert flash[150, 200] > 200 > middle[150, 200] > late[150, 200]
    rings = [60 + drawn[150, 260:].argmax() for drawn in (middle, late)]
    assert rings[0] < rings[1] == pytest.approx(100, abs=3)
    assert not over.any()


@pytest.mark.parametrize(("x", "radius"), [(0.19, 50.0), (9.0, 0.1), (0.0, 0.0)])
def test_a_blast_of_any_size_can_be_drawn_anywhere(x, radius):
    drawn = change(tokens=(Token("blast", x, 0, level=0.5, radius=radius),))
    assert drawn.any() == (x < 1)


def test_wind_shows_more_the_harder_it_blows_and_not_in_still_air():
    still, draught, gale = (change(wind=(speed, 0)).sum() for speed in (0.001, 0.02, 0.5))
    assert 0 == still < 3 * draught < gale
    calm = (filled("wind_x", 0.503), filled("wind_y", 0.503))
    assert not change(fields=calm, wind_range=0.5).any()


@pytest.mark.parametrize(("wind", "shift"), [((0.5, 0), (4, 0)), ((0, 0.5), (0, -4))])
def test_streaks_move_downwind(wind, shift):
    now, later = (change(replace(EMPTY, time_s=each), wind=wind) for each in (7.0, 7.1))
    assert best_shift(now, later, [(0, 0), (4, 0), (-4, 0), (0, 4), (0, -4)]) == shift


def test_streaks_follow_the_wind_fields_rather_than_the_mean():
    east, north = np.full((2, 30, 40), 0.503)
    east[:, :20] = north[:, 20:] = 1
    fields = field("wind_x", east), field("wind_y", north)
    drawn = change(fields=fields, wind_range=0.4, wind=(0.2, 0.2))
    directions = [(5, 0), (4, -4), (0, -5)]
    assert best_shift(drawn[:, :180], drawn[:, :180], directions) == (5, 0)
    assert best_shift(drawn[:, 220:], drawn[:, 220:], directions) == (0, -5)


def test_streaks_keep_off_buildings_and_thin_walls():
    wall = Solid(rectangle(0.1, -0.15, 0.102, 0.15), "steel", 0.02)
    town = replace(EMPTY, backdrop=Backdrop(GLASS, (wall,), (HOUSE,)))
    drawn = sum(change(replace(town, time_s=each), wind=(0.5, 0.1)) for each in range(8))
    assert drawn[:, :140].any()
    assert not drawn[100:200, 150:250].any()
    assert not drawn[:, 300:302].any()


@pytest.mark.parametrize("kind", ZONE_KINDS)
def test_a_zone_is_bolder_the_higher_its_level(kind):
    faint, bold = (change(backdrop=zoned(kind, level)).sum() for level in (0.1, 1.0))
    assert 0 < 1.3 * faint < bold


@pytest.mark.parametrize("kind", ["heat", "cold", "humidity", "noise", "interference"])
def test_symbols_thin_out_when_a_zone_covers_the_whole_table(kind):
    small = change(backdrop=zoned(kind))[120:185, 165:235]
    whole = change(backdrop=zoned(kind, outline=rectangle(-0.2, -0.15, 0.2, 0.15)))
    assert 0 < (whole[20:-5, 5:-5] > 40).mean() < 0.6 * (small > 40).mean()


@pytest.mark.parametrize("kind", ["cold_zone", "warm_zone", "hot_zone"])
def test_a_cordon_leaves_the_ground_inside_it_clear(kind):
    assert not change(backdrop=zoned(kind))[120:180, 170:230].any()


@pytest.mark.parametrize("kind", ["unstable_structure", "hot_zone", "inlet"])
def test_a_zone_that_marks_a_solid_is_not_hidden_by_it(kind):
    built = replace(EMPTY, backdrop=Backdrop(GLASS, (), (HOUSE,)))
    assert (change(built, backdrop=zoned(kind, buildings=(HOUSE,)))[125:] > 40).sum() > 100


@pytest.mark.parametrize("kind", ["inlet", "outlet"])
def test_an_opening_of_no_thickness_shows_on_the_edge_of_the_table(kind):
    drawn = change(backdrop=zoned(kind, outline=rectangle(-0.2, -0.05, -0.2, 0.05)))
    assert (drawn[115:200, :15] > 40).sum() > 50


def test_zones_in_the_same_place_each_have_a_label():
    def label_rows(*kinds):
        zones = tuple(Zone(kind, rectangle(-0.04, -0.04, 0.04, 0.04)) for kind in kinds)
        return (picture(backdrop=Backdrop(GLASS, zones=zones)).min(axis=2) > 120).any(axis=1).sum()

    assert label_rows("lava", "slime") >= label_rows("lava") + label_rows("slime") > 0


def test_no_hazard_brightens_the_ground_near_a_tag():
    drawn = picture(
        backdrop=zoned("ice"),
        fields=(filled("fog"), filled("snow"), filled("rain")),
        tokens=(Token("blast", 0, 0, radius=0.2), Token("lamp", 0.02, 0)),
        robots=(replace(ROBOT, status="trapped"),),
        wind=(0.5, 0),
    )
    assert drawn[math.hypot(12.5, 12.5) + 13 > FROM_CENTRE].max() < 90


def test_a_storm_looks_the_same_whatever_was_shown_before():
    canvas = Canvas(TABLE, (465, 260))
    for earlier in (city_in("fog", "snow"), stormy_night(3.0), stormy_night(20.0)):
        canvas.show(earlier)
    canvas.show(stormy_night(20.05))
    assert np.array_equal(canvas.pixels()[..., :3], picture(stormy_night(20.05), TABLE, (465, 260)))


@pytest.mark.parametrize("size_px", [(16, 9), (84, 84), (100, 333)])
def test_every_hazard_can_be_drawn_on_a_tiny_or_oddly_shaped_picture(size_px):
    scene = replace(city_in(*WEATHER), backdrop=zone_sampler().backdrop)
    assert picture(scene, TABLE, size_px).std() > 5
