"""The rescue game: find victims and carry them to a refuge before their injuries kill them."""

from typing import Annotated

from msgspec import Meta

from mrtable.games.rescue.carrying import Carrying
from mrtable.games.rescue.injury import Injury
from mrtable.games.rescue.score import Score
from mrtable.games.rescue.victims import Victims
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.toml import Length, Settings
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State


class Rules(Settings, frozen=True):
    reach: Length = 0.02
    """From a robot's rim to a victim that it can load."""
    burn_damage: Annotated[float, Meta(ge=0, le=100)] = 0.5
    """Damage that a victim gains each disaster minute for each degree above 60 C."""


def layers(state: State, rules: Rules) -> list[Layer]:
    if not state.scenario.victims or not state.scenario.refuges:
        missing = "refuges" if state.scenario.victims else "victims"
        raise InputError(f"{missing}: missing. A rescue game needs a [[{missing}]] table.")
    victims = Victims(state)
    return [
        victims,
        Injury(state, victims, rules.burn_damage),
        Carrying(state, victims, rules.reach),
        Score(state, victims),
    ]
