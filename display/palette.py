"""The colours of the night.

What has a meaning takes its hue from the Okabe-Ito set, which colour-blind people can tell apart,
and has a shape of its own as well.
"""

from mrtable.display.paint.colours import rgb

BLACK = rgb(0x000000)
INK = rgb(0x070B14)
WHITE = rgb(0xF2F6FC)
GREY = rgb(0x8D99AD)
AMBER = rgb(0xF5B02E)
YELLOW = rgb(0xF0E442)
VERMILION = rgb(0xF0672A)
GREEN = rgb(0x1FD0A0)
SKY = rgb(0x56B4E9)
BLUE = rgb(0x1C7FD6)
VIOLET = rgb(0xC08CFF)

STREET = rgb(0x101828)
PAVEMENT = rgb(0x1B2539)
KERB = rgb(0x29364F)
LAMPLIGHT = rgb(0xFFD9A0)

ROLES = {"ambulance": WHITE, "brigade": VERMILION, "police": SKY}
ANY_ROLE = YELLOW
TEAMS = {"red": rgb(0xC8431A), "blue": rgb(0x1668B8)}
OTHER_TEAM = rgb(0x4A556B)

MATERIALS = {
    "concrete": rgb(0x4C566E),
    "wood": rgb(0x6C4F3C),
    "steel": rgb(0x385F79),
    "lead": rgb(0x524C6B),
    "water": rgb(0x1F5F9C),
}
OTHER_MATERIAL = rgb(0x5C5F66)

TOWARDS_MOON = (-0.6, -0.8)
"""A unit vector in the picture: light falls from the top left."""
