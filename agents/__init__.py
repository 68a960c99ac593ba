"""The agent API. An agent is a file with a function `act(view: View) -> Command`."""

from mrtable.mr_core.command import Command
from mrtable.mr_core.pose import Pose
from mrtable.mr_core.vector import Sighting, Vector
from mrtable.mr_core.views.view import TableMap, View

__all__ = ["Command", "Pose", "Sighting", "TableMap", "Vector", "View"]
