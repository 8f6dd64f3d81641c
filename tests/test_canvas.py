"""Text in figures, and users' names among it."""

import io

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from evenodds._render import glyphs
from evenodds._render.canvas import grid, png, styled


@styled
def named(name):
    figure, ((ax,),) = grid(1, 1, width=1)
    ax.plot([0, 1], label=name)
    ax.plot([1, 0])
    ax.set_xticks([0, 1], [name, "b"])
    ax.set_title(name)
    ax.legend()
    return figure


@pytest.fixture
def install(monkeypatch):
    """Stands in for the machine's fonts."""

    def reset():
        for each in (glyphs._list_fonts, glyphs._search_fonts, glyphs._advise):
            each.cache_clear()
        glyphs._found.clear()

    def only(*paths):
        reset()
        monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, paths)))

    yield only
    reset()


def build_font(path, heights):
    """A font that draws each character as a triangle of its height."""
    shapes = {}
    for name, height in {".notdef": 1, **{f"g{ord(k)}": v for k, v in heights.items()}}.items():
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        pen.lineTo((0, height))
        pen.lineTo((900, 0))
        pen.closePath()
        shapes[name] = pen.glyph()
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(shapes))
    font.setupCharacterMap({ord(each): f"g{ord(each)}" for each in heights})
    font.setupGlyf(shapes)
    font.setupHorizontalMetrics(dict.fromkeys(shapes, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Triangles", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return path


@pytest.mark.parametrize("angle", [0, 90, 30])
def test_text_lands_where_matplotlib_would_set_it(angle):
    def weigh_ink(pixels):
        ink = 255.0 - np.asarray(pixels)[..., :3]
        centre = [np.average(at, weights=ink.sum(axis=2)) for at in np.indices(ink.shape[:2])]
        return ink.sum(axis=(0, 1)), centre

    figure = Figure(figsize=(2, 2), dpi=130)
    figure.text(0.313, 0.227, "Åg, jQ.....", rotation=angle, color="#D55E00", size=14)
    ours, our_centre = weigh_ink(Image.open(io.BytesIO(png(figure))).convert("RGB"))
    (canvas := FigureCanvasAgg(figure)).draw()
    theirs, their_centre = weigh_ink(canvas.buffer_rgba())
    assert ours == pytest.approx(theirs, rel=0.02)
    assert our_centre == pytest.approx(their_centre, abs=1.1)


def test_a_name_that_starts_with_an_underscore_stays_in_the_legend():
    (entry,) = named("_baseline").axes[0].get_legend().get_texts()
    assert entry.get_text().endswith("_baseline")


def test_an_installed_font_draws_only_what_ours_lacks(install, tmp_path, capsys):
    install()
    latin = png(named("Größe"))
    install(build_font(tmp_path / "a.ttf", {"模": 900, "型": 300, "G": 500}))
    assert png(named("Größe")) == latin
    assert png(figure := named("模")) != png(named("型"))
    assert figure.axes[0].get_title() == "模"
    assert not capsys.readouterr().err


def test_without_a_font_names_stay_distinct(install, capsys):
    install()
    png(figure := named("模型 1"))
    (ax,) = figure.axes
    assert ax.get_title() == ax.get_xticklabels()[0].get_text() == "[6A21][578B] 1"
    assert capsys.readouterr().err.count("Noto Sans CJK") == 1
