"""A page of plain text blocks, as HTML, Markdown or terminal text."""
