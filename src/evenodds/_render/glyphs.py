"""Names in scripts that matplotlib's own font lacks, such as Chinese, Japanese and Korean.

Other text never touches the machine's fonts, so its figures are the same everywhere.
"""

import sys
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

OWN_FAMILY = "DejaVu Sans"
LINE_LENGTH = 36  # characters that fit over a panel


def supply_glyphs(figure: Figure) -> None:
    """Draw such characters in an installed font; failing that, as their code points."""
    for text in figure.findobj(Text):
        if lacking := _find_lacking(text.get_text()):
            families = {character: _find_family(character) for character in lacking}
            text.set_fontfamily([OWN_FAMILY, *dict.fromkeys(filter(None, families.values()))])
            if None in families.values():
                _advise()
                codes = {ord(each): f"[{ord(each):X}]" for each in lacking if not families[each]}
                text.set_text(text.get_text().translate(codes))
                longest = max(map(len, text.get_text().splitlines()))
                if longest > LINE_LENGTH:
                    text.set_fontsize(float(text.get_fontsize()) * max(0.5, LINE_LENGTH / longest))
                _keep_tick_label(figure, text)


def _find_lacking(text: str) -> list[str]:
    if text.isascii():
        return []
    font = font_manager.get_font(font_manager.findfont(OWN_FAMILY))
    return [each for each in text if each.isprintable() and not font.get_char_index(ord(each))]


@cache
def _list_fonts() -> list[str]:
    """From the disk: matplotlib's cached list misses fonts that were installed after it."""
    paths = font_manager.findSystemFonts()
    # A font of last resort has a box for every character.
    real = [path for path in paths if "lastresort" not in path.casefold()]
    return sorted(real, key=lambda path: ("bold" in path.casefold(), path))


_found: list[FT2Font] = []


def _find_family(character: str) -> str | None:
    """Fonts that have served before come first, so that a name is drawn in one."""
    for font in _found:
        if font.get_char_index(ord(character)):
            return font.family_name
    return _search_fonts(character)


@cache
def _search_fonts(character: str) -> str | None:
    for path in _list_fonts():
        with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
            font = FT2Font(path)
            if font.scalable and font.get_char_index(ord(character)):
                font_manager.fontManager.addfont(path)
                _found.append(font)
                return font.family_name
    return None


def _keep_tick_label(figure: Figure, text: Text) -> None:
    """Drawing would write an axis's labels afresh from its formatter."""
    for axis in figure.findobj(Axis):
        labels = [tick.label1 for tick in axis.majorTicks]
        if text in labels:
            places = axis.get_majorticklocs()
            axis.set_ticks(places, [label.get_text() for label in labels[: len(places)]])


@cache
def _advise() -> None:
    print(
        "No installed font has some characters of a name, so figures show their code points. "
        "Install a font that has them, such as Noto Sans CJK.",
        file=sys.stderr,
    )
