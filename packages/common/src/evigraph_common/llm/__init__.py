"""A chat model behind any OpenAI-compatible server."""

from evigraph_common.llm.chat import ChatModel
from evigraph_common.llm.replies import BadReplyError

__all__ = ["BadReplyError", "ChatModel"]
