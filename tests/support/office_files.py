"""Small PDF and Word files, written by the libraries that users' tools are built on."""

import docx
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate


def write_pdf(path, lines, footer=None):
    """One paragraph a line; `# ` and `## ` open a heading, and a form feed ends the page."""
    styles = getSampleStyleSheet()
    story = []
    for line in lines:
        level = len(line) - len(line.lstrip("#"))
        style = styles[f"Heading{level}" if level else "BodyText"]
        story.append(PageBreak() if line == "\f" else Paragraph(line.lstrip("# "), style))

    def decorate(canvas, document):
        if footer:
            canvas.setFont("Helvetica", 8)
            canvas.drawString(72, 30, f"{footer} {document.page}")

    SimpleDocTemplate(str(path)).build(story, onFirstPage=decorate, onLaterPages=decorate)
    return path


def write_docx(path, lines):
    word = docx.Document()
    for line in lines:
        if level := len(line) - len(line.lstrip("#")):
            word.add_heading(line.lstrip("# "), level)
        else:
            word.add_paragraph(line)
    word.save(path)
    return path
