"""The largest inputs that are accepted, as docs/files.md lists them. Sizes count after decompression."""

MIB = 2**20

DOCUMENT_BYTES = 256 * MIB
DOCUMENT_CELLS = 2_000_000
DOCUMENT_CHARACTERS = 20_000_000
DOCUMENT_PAGES = 10_000
EXTRACT_CHARACTERS = 200_000
FOLDER_SHEET_BYTES = 1 * MIB  # A larger spreadsheet is a document only if it is named, not found.
MARKUP_BYTES = 64 * MIB
MARKUP_DEPTH = 500
TABLE_BYTES = 512 * MIB
TABLE_CELLS = 50_000_000
TABLE_COLUMNS = 100_000
SETTINGS_BYTES = 16 * MIB
LINE_BYTES = 64 * MIB
LINE_SEPARATORS = 2_000_000  # In one line of a CSV file, quoted or not.
STREAM_BYTES = 64 * 1024 * MIB
# Text compresses about 3 to 30 times; gzip's ceiling, which only filler reaches, is near 1,000.
EXPANSION_RATIO = 200

# kgqa_gnn
KGQA_ANSWERS = 10_000  # Listed for one question; a note counts the rest.
KGQA_HOPS = 6
KGQA_QUESTION_CHARACTERS = 2_000
KGQA_TOPIC_ENTITIES = 16

# evidence_gnn
EVIDENCE_PAIRS = 30_000_000
"""Sentences summed over a data set's queries."""
EVIDENCE_CANDIDATES = 200
QUOTE_CHARACTERS = 20_000

# chunk_kg: a name of a group, document or entity. Neo4j indexes values of up to 8 kB.
GRAPH_NAME_CHARACTERS = 1000
READY_CHUNK_CHARACTERS = 100_000
DOCUMENT_CHUNKS = 200_000
# The regular expression of `chunk-kg query causes`: its length, the product of its {counts}, and its time.
PATTERN_CHARACTERS = 1000
PATTERN_REPEATS = 100_000
PATTERN_SECONDS = 2.0
# `chunk-kg ask` and `search`: a question's length, and the hits of one search.
QUESTION_CHARACTERS = 2_000
SEARCH_HITS = 1_000
EXPLORER_FACTS = 100_000
REQUEST_BYTES = 64 * 1024  # The body of a request to `chunk-kg serve`.
