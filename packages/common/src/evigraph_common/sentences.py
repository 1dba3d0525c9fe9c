"""Moved to `evigraph_common.text.sentences`."""

from evigraph_common.text.sentences import LIST_MARKER, split_sentences

__all__ = ["LIST_MARKER", "split_sentences"]
