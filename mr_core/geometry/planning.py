"""Shortest paths for a round robot, on a grid over the map that agents are given."""

import functools
import math
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats, Ints, Mask
from mrtable.mr_core.views.view import TableMap

_MAX_CELLS = 12_000


class Routes(NamedTuple):
    """The cheapest way from one start to every node."""

    places: Floats
    cost: Floats
    """Metres, weighted by the penalties on the way; infinite where there is no way."""
    previous: Ints

    def path_to(self, node: int) -> Floats:
        nodes = [node]
        while self.previous[nodes[-1]] >= 0:
            nodes.append(int(self.previous[nodes[-1]]))
        return self.places[nodes[::-1]]


class Planner:
    """Its nodes are the `places` where the robot fits. Paths keep to the middle of a street."""

    def __init__(self, table: TableMap, radius: float) -> None:
        width, height = table.size
        self.cell = max(0.7 * radius, math.sqrt(width * height / _MAX_CELLS))
        self._solids = shapely.union_all([shapely.Polygon(outline) for outline in table.solids])
        shapely.prepare(self._solids)
        xs, ys = np.meshgrid(*(np.arange(-side / 2, side / 2, self.cell) for side in table.size))
        to_edge = np.minimum(width / 2 - abs(xs), height / 2 - abs(ys))
        gaps = np.fmin(to_edge, shapely.distance(self._solids, shapely.points(xs, ys))) - radius
        self.places: Floats = np.column_stack([xs[gaps > 0], ys[gaps > 0]])
        self._wall_penalty = 3 * np.exp(-gaps[gaps > 0] / (0.5 * radius))
        self._tree = KDTree(self.places)
        pairs = self._tree.query_pairs(1.5 * self.cell, output_type="ndarray")
        start, end = np.concatenate([pairs, pairs[:, ::-1]]).T
        lengths = np.hypot(*(self.places[start] - self.places[end]).T)
        self._graph = csr_array((lengths, (start, end)), shape=(len(self.places),) * 2)
        self._lengths = self._graph.data.copy()

    def node_near(self, place: Point) -> int:
        return int(self._tree.query(place)[1])

    def routes_from(self, start: Point, penalty: Floats | float) -> Routes:
        """`penalty`, by node, adds that many times the length of a step onto it."""
        self._graph.data = self._lengths * (1 + self._wall_penalty + penalty)[self._graph.indices]
        cost, previous = dijkstra(
            self._graph, indices=self.node_near(start), return_predecessors=True
        )
        return Routes(self.places, cost, previous)

    def in_sight(self, place: Point, others: Floats) -> Mask:
        lines = shapely.linestrings(
            np.stack([np.broadcast_to(place, others.shape), others], axis=1)
        )
        return np.asarray(~shapely.intersects(self._solids, lines))


@functools.lru_cache(maxsize=8)
def planner_for(table: TableMap, radius: float) -> Planner:
    """Robots of one size share a planner."""
    return Planner(table, radius)
