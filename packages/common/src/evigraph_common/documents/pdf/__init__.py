"""PDF files, read from the places of their words.

The steps, in order: `text_layer` (words and rules), `lines`, `line_numbers`, `running` (heads and
feet), `columns` (reading order), `marks` (raised text), `tables`, `paragraphs`, `flow` (over column and page
ends), `headings` and `levels`. `layout` runs them, and `assembly` writes the text.
"""

from evigraph_common.documents.pdf.reading import read_pdf

__all__ = ["read_pdf"]
