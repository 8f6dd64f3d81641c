"""A page of plain text blocks, as HTML, Markdown or terminal text."""

from evenodds._render.page.as_html import to_html as to_html, to_html_fragment as to_html_fragment
from evenodds._render.page.as_markdown import to_markdown as to_markdown
from evenodds._render.page.as_text import to_text as to_text
from evenodds._render.page.blocks import (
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
