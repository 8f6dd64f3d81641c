from .audit_figure import plot_audit as plot_audit
from .audit_page import Source as Source
from .audit_report import audit_blocks as audit_blocks
from .canvas import (
    GREY as GREY,
    MARKERS as MARKERS,
    PALETTE as PALETTE,
    Figure as Figure,
    grid as grid,
    png as png,
    styled as styled,
    wrap_panels as wrap_panels,
)
from .diagram import (
    draw_curve as draw_curve,
    frame as frame,
    plot_reliability as plot_reliability,
    zoom_in as zoom_in,
)
from .page.as_html import to_html as to_html, to_html_fragment as to_html_fragment
from .page.as_markdown import to_markdown as to_markdown
from .page.as_text import to_text as to_text
from .page.blocks import (
    Badge as Badge,
    Block as Block,
    Bullets as Bullets,
    Callout as Callout,
    Contents as Contents,
    Folded as Folded,
    Heading as Heading,
    Image as Image,
    Inline as Inline,
    Line as Line,
    Link as Link,
    Listing as Listing,
    Note as Note,
    Strong as Strong,
    TextTable as TextTable,
)
from .verdict_words import TONES as TONES, verdict_text as verdict_text
from .wording import (
    change as change,
    counted as counted,
    interval as interval,
    listed as listed,
    number as number,
    percent as percent,
    shorten as shorten,
    significant as significant,
    span as span,
    word_score as word_score,
)
