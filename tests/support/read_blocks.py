"""A document's blocks in a form that tests can compare."""


def kinds(document):
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]


def tables(document):
    """Each table's caption, number of header rows, and rows of cells."""
    found = []
    for block in document.blocks:
        if block.table:
            rows = [line.split(" | ") for line in document.text[block.start : block.end].split("\n")]
            found.append((block.table.caption, block.table.header_rows, rows))
    return found
