from .audit_figure import diagrams as diagrams
from .canvas import (
    GREY as GREY,
    MARKERS as MARKERS,
    PALETTE as PALETTE,
    Figure as Figure,
    grid as grid,
    png as png,
    styled as styled,
)
from .diagram import draw_curve as draw_curve, frame as frame, plot_reliability as plot_reliability
from .page import (
    Block as Block,
    Bullets as Bullets,
    Heading as Heading,
    Image as Image,
    Listing as Listing,
    TextTable as TextTable,
    to_html as to_html,
    to_markdown as to_markdown,
    to_text as to_text,
)
from .verdict_text import verdict as verdict
from .wording import interval as interval, listed as listed, number as number, span as span
