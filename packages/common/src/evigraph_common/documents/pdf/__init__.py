"""PDF files, read from the places of their words.

The steps, in order: `text_layer` (words and rules), `lines`, `running` (heads and feet), `columns` (reading
order), `tables`, `paragraphs`, `flow` (over column and page ends), `headings` and `assembly`.
"""

from evigraph_common.documents.pdf.reading import read_pdf

__all__ = ["read_pdf"]
