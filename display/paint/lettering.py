"""Text in the font that comes with pygame, which is the same on every computer."""

import pygame

from mrtable.display.paint.colours import Colour

LONGEST_TEXT = 160


def lettering(words: str, height: float, colour: Colour) -> pygame.Surface:
    """One line, premultiplied. Capitals are about half of `height` tall."""
    blue, green, red = colour
    letters = _font(height).render(_one_line(words), True, (red, green, blue))
    # SDL_ttf pads its rows, which `premul_alpha` does not allow for; a copy has no padding.
    return letters.copy().premul_alpha()


def text_width(words: str, height: float) -> float:
    # Hinting makes small letters wider or narrower than the enlarged ones of a sketch.
    return _font(4 * height).size(_one_line(words))[0] / 4


def _font(height: float) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, max(4, round(height)))


def _one_line(words: str) -> str:
    if len(words) > LONGEST_TEXT:
        words = words[: LONGEST_TEXT - 1] + "…"
    return "".join(letter if letter.isprintable() else " " for letter in words) or " "
