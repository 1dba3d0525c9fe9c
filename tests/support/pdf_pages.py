"""PDFs drawn word by word, and what is read from them."""

from reportlab.pdfgen.canvas import Canvas

from evigraph_common.documents import read_document

TOP = 700
LEADING = 12


class Drawing:
    """Letter pages in 10-point Helvetica. `line` counts down from the top of the text."""

    def __init__(self, path):
        self.path = path
        self.canvas = Canvas(str(path), pagesize=(612, 792))

    def put(self, text, line, left=72, right=None, centre=None, font="Helvetica", size=10):
        self.canvas.setFont(font, size)
        width = self.canvas.stringWidth(text)
        left = right - width if right else centre - width / 2 if centre else left
        self.canvas.drawString(left, TOP - line * LEADING, text)
        return left + width

    def lines(self, texts, line=0, **style):
        for offset, text in enumerate(texts):
            if text:
                self.put(text, line + offset, **style)

    def runs(self, line, *runs):
        """Plain and raised text in turns."""
        left = 72
        for index, text in enumerate(runs):
            left = self.put(text, line - index % 2 / 3, left, size=6 if index % 2 else 10)

    def row(self, line, label, *figures, **style):
        if label:
            self.put(label, line, **style)
        for index, figure in enumerate(figures):
            if figure:
                self.put(figure, line, right=340 + 70 * index, **style)

    def turn_page(self):
        self.canvas.showPage()

    def read(self):
        self.canvas.save()
        return read_document(self.path)


def blocks(document):
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]


def tables(document):
    """Each table as rows of texts."""
    found = (document.text[block.start : block.end] for block in document.blocks if block.table)
    return [[line.split(" | ") for line in text.split("\n")] for text in found]
