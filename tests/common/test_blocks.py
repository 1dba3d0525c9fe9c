from evigraph_common.documents.document import CellPiece, Piece, TablePiece, lay_out


def test_pieces_keep_their_kind_and_code_keeps_its_indent():
    text, blocks = lay_out([Piece(" Fleet\nsize ", "heading", 2), Piece(" "), Piece("if a:\n  b\n", "code")])
    assert text == "Fleet\nsize\n\nif a:\n  b"
    assert [(block.kind, block.heading) for block in blocks] == [("heading", "Fleet size"), ("code", "")]


def test_every_row_of_a_table_has_every_place():
    cells = [
        CellPiece("Paid and\nowed", 0, 1, column_span=2),
        CellPiece("Velmar", 1, 0, row_span=2),
        CellPiece("40", 1, 1),
        CellPiece("55", 2, 2),
    ]
    text, (_, block) = lay_out([Piece("Dues"), TablePiece(cells, 1, "Dues"), TablePiece([])])
    assert text == "Dues\n\n | Paid and owed | \nVelmar | 40 | \nVelmar |  | 55"
    assert (block.kind, block.table.caption, block.table.header_rows) == ("table", "Dues", 1)
    assert [(text[cell.start : cell.end], *cell[2:]) for cell in block.table.cells] == [
        ("", 0, 0, 1, 1),
        ("Paid and owed", 0, 1, 1, 2),
        ("Velmar", 1, 0, 2, 1),
        ("40", 1, 1, 1, 1),
        ("", 1, 2, 1, 1),
        ("", 2, 1, 1, 1),
        ("55", 2, 2, 1, 1),
    ]
