"""Surge and cast, as a moth finds a scent: upwind while in the plume, across the wind when not.

Where the trail ends twice running, near the strongest gas, is the source. Places here are complex
numbers, x + iy.
"""

import cmath

from mrtable.agents import Command, View
from mrtable.agents.builtin import wanderer
from mrtable.agents.builtin.traveller import Traveller, declare, is_last_moment

_FAINTEST_PPM = 0.5
_SHARE_OF_STRONGEST = 0.1
"""Less than this counts as out of the plume, which keeps the robot near its middle."""
_CASTS = 5
_PATIENCE_S = 2.5
_WIND_SMOOTHING = 0.25


class Agent:
    def __init__(self) -> None:
        self._traveller = Traveller()
        self._strongest_ppm, self._strongest_at = 0.0, 0j
        self._last_scent: complex | None = None
        self._trail_end: complex | None = None
        self._restart: complex | None = None
        """Where it goes back to, to follow the trail a second time."""
        self._wind = self._upwind = 0j
        self._waypoint, self._set_out_at_s = 0j, 0.0
        self._casts = 0

    def act(self, view: View) -> Command:
        if view.pose is None:
            return wanderer.act(view)
        here = complex(view.pose.x, view.pose.y)
        self._feel_wind(view, view.pose.heading)
        self._sniff(view, here)
        if self._last_scent is None:
            return self._traveller.explore(view)
        waypoint = self._waypoint.real, self._waypoint.imag
        if (
            self._traveller.has_reached(view, waypoint)
            or view.time > self._set_out_at_s + _PATIENCE_S
        ):
            self._cast(view, self._last_scent)
        if self._last_scent is not None and (self._casts > _CASTS or is_last_moment(view)):
            # The gas is strongest a little downwind, and the last of it a little upwind.
            source = (self._strongest_at + self._last_scent) / 2
            return declare(view, (source.real, source.imag))
        return self._traveller.go(view, (self._waypoint.real, self._waypoint.imag))

    def _feel_wind(self, view: View, heading: float) -> None:
        """With no anemometer, the way in which the gas last grew stands in for upwind."""
        if "anemometer_bearing" in view.readings:
            speed, bearing = view.readings["anemometer_speed"], view.readings["anemometer_bearing"]
            self._wind += (cmath.rect(speed, heading + bearing) - self._wind) * _WIND_SMOOTHING
        elif view.readings["gas"] > self._strongest_ppm:
            self._wind += (cmath.rect(1, heading) - self._wind) * _WIND_SMOOTHING

    def _sniff(self, view: View, here: complex) -> None:
        ppm = view.readings["gas"]
        if ppm > self._strongest_ppm:
            self._strongest_ppm, self._strongest_at = ppm, here
        returning = self._waypoint == self._restart
        if not returning and ppm > max(_FAINTEST_PPM, _SHARE_OF_STRONGEST * self._strongest_ppm):
            self._last_scent, self._casts = here, 0
            self._upwind = cmath.rect(1, cmath.phase(self._wind))
            self._head_for(view, here + 3 * view.radius * self._upwind)

    def _cast(self, view: View, last_scent: complex) -> None:
        self._casts += 1
        if self._casts <= _CASTS:
            across = (-1) ** self._casts * (1 + self._casts)
            self._head_for(view, last_scent + view.radius * self._upwind * complex(2, across))
        elif last_scent == self._trail_end:
            # Nothing since the last time, so that was a passing wisp.
            self._last_scent, self._strongest_ppm, self._casts = None, 0.0, 0
        elif not self._is_source(view, last_scent):
            self._trail_end, self._casts = last_scent, 0
            self._strongest_ppm /= 2
            self._restart = self._strongest_at - 3 * view.radius * self._upwind
            self._head_for(view, self._restart)

    def _is_source(self, view: View, trail_end: complex) -> bool:
        near = (self._strongest_at, self._trail_end)
        return all(place is not None and abs(trail_end - place) < 4 * view.radius for place in near)

    def _head_for(self, view: View, place: complex) -> None:
        self._waypoint, self._set_out_at_s = place, view.time
