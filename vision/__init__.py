"""Cameras, tag detection and tracking."""

from mrtable.vision.camera_model import CameraModel
from mrtable.vision.tracker import Tracker

__all__ = ["CameraModel", "Tracker"]
