"""Telling a model's answer from its thinking, and a whole answer from a refusal or a fragment."""

import re
from typing import Any, NamedTuple, Self

from evigraph_common.errors import ServiceError

_TAGS = "think|thinking|thought|reasoning"
_OPENING, _CLOSING = rf"(?:<(?:{_TAGS})>|\[THINK\])", rf"(?:</(?:{_TAGS})>|\[/THINK\])"
_MARK = re.compile(f"{_OPENING}|{_CLOSING}")
_BLOCK = re.compile(rf"{_OPENING}.*?(?:{_CLOSING}|\Z)", re.DOTALL)
_CLOSING_MARK = re.compile(_CLOSING)

# Servers have many words for a natural end, so it is the others that are listed.
_OUT_OF_TOKENS = {"length", "model_length", "max_tokens"}
_BROKEN_OFF = {"error", "abort", "insufficient_system_resource"}
_REFUSAL_SHOWN = 200


class BadReplyError(ServiceError):
    """The server answered, but the reply is empty, refused, cut off or not in the form asked for."""


def without_thinking(text: str, prompt: str) -> str:
    """The answer in a reply. Where the prompt has such marks, the answer may quote them, so they stay."""
    text = text.strip()
    if leading := _BLOCK.match(text):
        text = text[leading.end() :]
    if not _MARK.search(prompt):
        # A chat template may open the block itself, which leaves the reply only the closing mark.
        text = _CLOSING_MARK.split(_BLOCK.sub("", text))[-1]
    return text.strip()


class Reply(NamedTuple):
    answer: str
    ending: str | None
    refusal: str | None
    has_thought: bool

    @classmethod
    def of(cls, completion: Any, prompt: str) -> Self:
        choice = completion.choices[0]
        text = choice.message.content or ""
        if isinstance(text, list):  # Typed parts, of which thinking is one.
            text = "".join(part["text"] for part in text if part["type"] == "text")
        answer = without_thinking(text, prompt)
        # Most servers hide the thinking. Then it shows in their count of tokens, or in an empty reply.
        details = getattr(completion.usage, "completion_tokens_details", None)
        is_counted = bool(getattr(details, "reasoning_tokens", None))
        is_apart = any(getattr(choice.message, field, None) for field in ("reasoning", "reasoning_content"))
        has_thought = is_counted or is_apart or not answer or answer != text.strip()
        return cls(answer, choice.finish_reason, choice.message.refusal, has_thought)

    @property
    def is_out_of_tokens(self) -> bool:
        return self.ending in _OUT_OF_TOKENS and not self.refusal

    @property
    def fault(self) -> str | None:
        """Why it is no answer, worded to follow the model's name."""
        if self.refusal:
            return f"refused to answer ({' '.join(str(self.refusal).split())[:_REFUSAL_SHOWN]})"
        if self.ending == "content_filter":
            return "was stopped by its server's content filter"
        if self.is_out_of_tokens:
            return "was cut off at the limit of tokens"
        if self.ending in _BROKEN_OFF:
            return f"was cut off by its server ({self.ending})"
        return None if self.answer else "gave an empty reply"
