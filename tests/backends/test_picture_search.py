"""Finding a window's picture on the screen. A wrong place would be a wrong click, so doubt must give None."""

import pytest
from PIL import Image, ImageDraw, ImageFont

from deskhand.backends.wayland.standard.search import Search
from deskhand.model import Point


def table(words):
    """Rows that are all alike, under a heading."""
    image, font = Image.new("RGB", (400, 300), "white"), ImageFont.load_default(14)
    draw = ImageDraw.Draw(image)
    draw.text((8, 6), f"{words}   File   Edit   View   Help", "black", font)
    for top in range(30, 300, 20):
        draw.line((0, top, 400, top), "gray")
        draw.text((160, top + 2), words, "black", font)
    return image


OWN, OTHER = table("Parts in stock"), table("Unpaid bills")


def screen(*layers, scale=1):
    image = Image.new("RGB", (1000, 700), "navy")
    for picture, corner in layers:
        image.paste(picture, corner)
    return image.resize((int(1000 * scale), int(700 * scale))).resize(image.size, Image.Resampling.BOX)


@pytest.mark.parametrize("scale", [1, 1.5])
@pytest.mark.parametrize("corner", [(0, 0), (301, 153), (-90, 402), (702, 517)])
def test_it_is_found_to_the_pixel_beside_a_similar_window_and_past_an_edge(corner, scale):
    search = Search(OWN, screen((OTHER, (550, 30)), (OWN, corner), scale=scale))
    assert search.corner() == corner
    assert search.corner(Point(corner[0] + 1, corner[1])) == corner
    assert search.corner(Point(corner[0], corner[1] + 20)) == corner


def test_what_is_absent_blank_or_there_twice_is_not_found():
    blank = Image.new("RGB", OWN.size, "white")
    assert Search(OWN, screen((OTHER, (50, 50)))).corner() is None
    assert Search(blank, screen((blank, (50, 50)))).corner() is None
    assert Search(OWN, screen((OWN, (20, 20)), (OWN, (500, 333)))).corner() is None


def test_a_point_under_a_notification_or_off_the_screen_does_not_show():
    search = Search(OWN, screen((OWN, (700, 100)), (Image.new("RGB", (80, 40), "black"), (700, 200))))
    corner = search.corner()
    assert [search.shows(corner, Point(*each)) for each in [(200, 200), (40, 120), (350, 200)]] == [True, False, False]
