"""The colours of plates."""

import random

Colour = tuple[int, int, int]
PaperAndInk = tuple[Colour, Colour]

WHITE, BLACK, YELLOW = (240, 240, 236), (18, 18, 20), (240, 196, 30)
BLUE, RED, GREEN, GREY = (16, 50, 160), (165, 22, 28), (20, 100, 60), (175, 178, 180)
SKY, ORANGE, MINT = (70, 160, 220), (240, 130, 30), (150, 225, 170)


def mix(a: Colour, b: Colour, share: float) -> Colour:
    red, green, blue = (round(x + (y - x) * share) for x, y in zip(a, b, strict=True))
    return red, green, blue


def any_colour(rng: random.Random) -> Colour:
    return rng.randrange(256), rng.randrange(256), rng.randrange(256)


def random_colours(rng: random.Random) -> PaperAndInk:
    """Paper and ink, of either polarity."""
    light = (rng.randint(170, 255), rng.randint(175, 255), rng.randint(110, 255))
    dark = (rng.randint(0, 130), rng.randint(0, 80), rng.randint(0, 150))
    return (light, dark) if rng.random() < 0.75 else (dark, light)
