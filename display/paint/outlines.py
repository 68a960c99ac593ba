"""The geometry of outlines in the picture, where y runs down."""

import numpy as np
from numpy.typing import NDArray

from mrtable.display.paint.projection import Points

LONGEST_MITRE = 2.5


def following(points: Points) -> Points:
    return np.concatenate([points[1:], points[:1]])


def signed_area(outline: Points) -> float:
    ahead = following(outline)
    return float((outline[:, 0] * ahead[:, 1] - outline[:, 1] * ahead[:, 0]).sum() / 2)


def edge_lengths(outline: Points) -> NDArray[np.float64]:
    lengths: NDArray[np.float64] = np.hypot(*(following(outline) - outline).T)
    return np.maximum(lengths, 1e-9)


def girth(outline: Points) -> float:
    """The width of a long strip; half that of a square or a circle."""
    return 2 * abs(signed_area(outline)) / float(edge_lengths(outline).sum())


def outward_normals(outline: Points) -> Points:
    along = (following(outline) - outline) / edge_lengths(outline)[:, None]
    normals: Points = along[:, ::-1] * ((1, -1) if signed_area(outline) > 0 else (-1, 1))
    return normals


def inset(outline: Points, depth: float) -> Points:
    """Each edge moved inwards, or outwards for a negative depth."""
    after = outward_normals(outline)
    before = np.roll(after, 1, axis=0)
    agreement = np.maximum(1 + (before * after).sum(axis=1), 2 / LONGEST_MITRE**2)
    moved: Points = outline - (before + after) / agreement[:, None] * depth
    return moved


def long_axes(outline: Points) -> Points:
    """Two rows: unit vectors along the longest edge, and across it."""
    across = outward_normals(outline)[edge_lengths(outline).argmax()]
    return np.array([(-across[1], across[0]), across])
