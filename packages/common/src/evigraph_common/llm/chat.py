"""Asking a chat model, in the form that its server takes, and keeping its good replies."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from evigraph_common.cache import ContentCache
from evigraph_common.errors import InputError, ServiceError
from evigraph_common.llm.replies import BadReplyError, Reply, without_thinking

T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=BaseModel)

# Thinking counts against the limit of tokens. Room for it comes only after a reply was cut off, since a
# server with a small window refuses a large limit.
_ROOM_TO_THINK, _MOST_ROOM_TO_THINK = 4096, 25_000
# What a request can do without, or say otherwise, if a server names it in a refusal.
_NEGOTIABLE = ("max_tokens", "temperature", "response_format")
_INVALID_REQUEST = (400, 422)
# Version 1 has no prefix, and holds replies however they ended.
_KEY_PREFIX = "version 2 "
_WHOLE_JSON = re.compile(r"(```\w*\s*)?\{.*\}(\s*```)?", re.DOTALL)


class _InvalidRequestError(ServiceError):
    """The server works, but does not take this request. `named` are the negotiable fields that it blames."""

    named: frozenset[str] = frozenset()


class ChatModel:
    """The model `name` at `OPENAI_BASE_URL`, with `OPENAI_API_KEY` where the server wants one.

    The client retries time-outs, rate limits and server errors. Good replies are cached, so a repeated run
    costs nothing and gives the same result. A reply never includes the model's thinking.

    Args:
        name: The model's name on the server.
        base_url: The server, in place of `OPENAI_BASE_URL`.
        timeout: Seconds to wait for one reply; more where the model is given room to think.
        retries: How often to try again.

    Raises:
        InputError: Neither a server nor a key is set.
    """

    def __init__(
        self, name: str, *, base_url: str | None = None, timeout: float = 120.0, retries: int = 2
    ) -> None:
        base_url = base_url or os.environ.get("OPENAI_BASE_URL")
        key = os.environ.get("OPENAI_API_KEY")
        if not base_url and not key:
            raise InputError("an LLM needs OPENAI_BASE_URL (your own server) or OPENAI_API_KEY")
        import openai

        self.name = name
        self._client = openai.OpenAI(
            base_url=base_url or None, api_key=key or "none", timeout=timeout, max_retries=retries
        )
        self._cache = ContentCache("llm-replies", f"{self._client.base_url} {name}")
        self._timeout = timeout
        self._rejected: frozenset[str] = frozenset()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process takes the key from its own environment."""
        client = self._client
        settings = {
            "base_url": str(client.base_url),
            "timeout": client.timeout,
            "retries": client.max_retries,
        }
        return partial(ChatModel, **settings), (self.name,)  # type: ignore[arg-type]

    def reply(self, prompt: str, *, system: str | None = None, max_tokens: int = 512) -> str:
        """Ask for a reply in free text.

        Args:
            prompt: The user's message.
            system: Instructions that go before it.
            max_tokens: Room for the reply. One that is cut off is asked for again with more.

        Returns:
            The reply.

        Raises:
            BadReplyError: The reply is empty, refused or cut off.
            ServiceError: The server cannot be reached, or refuses.
        """
        return self._cached(self._request(prompt, system, max_tokens), str)

    def reply_as(
        self, schema: type[ModelT], prompt: str, *, system: str | None = None, max_tokens: int = 1024
    ) -> ModelT:
        """Ask for a reply in JSON.

        Args:
            schema: The record that the reply must fit.
            prompt: The user's message.
            system: Instructions that go before it.
            max_tokens: Room for the reply. One that is cut off is asked for again with more.

        Returns:
            The reply, checked against `schema`.

        Raises:
            BadReplyError: The reply is refused or cut off, or does not fit.
            ServiceError: The server cannot be reached, or refuses.
        """

        def parse(text: str) -> ModelT:
            try:
                # Servers that ignore `response_format` often wrap the object in a code fence.
                return schema.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
            except ValidationError as error:
                cause = error.errors()[0]["msg"]
                raise BadReplyError(f"{self.name} did not reply with the JSON asked for ({cause})") from error

        shape = {"name": schema.__name__, "schema": schema.model_json_schema()}
        request = self._request(prompt, system, max_tokens)
        return self._cached(
            request | {"response_format": {"type": "json_schema", "json_schema": shape}}, parse
        )

    def _request(self, prompt: str, system: str | None, max_tokens: int) -> dict[str, Any]:
        roles = [("system", system), ("user", prompt)]
        messages = [{"role": role, "content": text} for role, text in roles if text is not None]
        return {"model": self.name, "messages": messages, "temperature": 0, "max_tokens": max_tokens}

    def _cached(self, request: dict[str, Any], parse: Callable[[str], T]) -> T:
        key = json.dumps(request, sort_keys=True)
        if (stored := self._stored_answer(key, request)) is not None:
            with suppress(BadReplyError):
                return parse(stored)
        reply = self._whole_reply(request)
        if reply.fault:
            raise BadReplyError(f"{self.name} {reply.fault}")
        result = parse(reply.answer)
        self._cache.put({_KEY_PREFIX + key: reply.answer.encode()})
        return result

    def _stored_answer(self, key: str, request: dict[str, Any]) -> str | None:
        stored = self._cache.get([_KEY_PREFIX + key, key])
        if _KEY_PREFIX + key in stored:
            return stored[_KEY_PREFIX + key].decode()
        # Of version 1, only JSON shows by itself that it was not cut off.
        earlier = without_thinking(stored.get(key, b"").decode(errors="replace"), _prompt_of(request))
        return earlier if "response_format" in request and _WHOLE_JSON.fullmatch(earlier) else None

    def _whole_reply(self, request: dict[str, Any]) -> Reply:
        reply = self._negotiate(request, room=0)
        with suppress(_InvalidRequestError):  # The server has no more room, so the reply stays cut off.
            if reply.is_out_of_tokens:
                reply = self._negotiate(request, _ROOM_TO_THINK)
            # A small model that repeats itself would fill any room.
            if reply.is_out_of_tokens and reply.has_thought:
                reply = self._negotiate(request, _MOST_ROOM_TO_THINK)
        return reply

    def _negotiate(self, request: dict[str, Any], room: int) -> Reply:
        """Begin with the oldest form, since an old server may ignore a new field in silence."""
        rejected = self._rejected
        timeout = self._timeout * (1 + room / _ROOM_TO_THINK)
        while True:
            try:
                reply = self._send(_adapted(request, rejected, room), timeout)
            except _InvalidRequestError as error:
                if error.named <= rejected:
                    raise
                rejected |= error.named
            else:
                self._rejected |= rejected
                return reply

    def _send(self, request: dict[str, Any], timeout: float) -> Reply:
        import openai

        server = f"the LLM server at {self._client.base_url.copy_with(userinfo=b'')}"
        try:
            return Reply.of(
                self._client.chat.completions.create(**request, timeout=timeout), _prompt_of(request)
            )
        except openai.APITimeoutError as error:
            raise ServiceError(f"{server} timed out") from error
        except openai.APIConnectionError as error:
            raise ServiceError(f"{server} cannot be reached") from error
        except openai.APIStatusError as error:
            cause = " ".join(error.message.split())
            message = f"{server} refused the request with status {error.status_code}: {cause[:300]}"
            if error.status_code not in _INVALID_REQUEST:
                raise ServiceError(message) from error
            invalid = _InvalidRequestError(message)
            invalid.named = frozenset(field for field in _NEGOTIABLE if field in (error.param or cause))
            raise invalid from error
        except (ValueError, AttributeError, LookupError, TypeError) as error:
            raise ServiceError(f"{server} did not answer with a valid chat completion") from error


def _adapted(request: dict[str, Any], rejected: frozenset[str], room: int) -> dict[str, Any]:
    adapted = {field: value for field, value in request.items() if field not in rejected}
    if "max_tokens" in rejected:  # Such a model thinks, and may refuse a limit that leaves it no room.
        return adapted | {"max_completion_tokens": request["max_tokens"] + _ROOM_TO_THINK + room}
    return adapted | {"max_tokens": request["max_tokens"] + room}


def _prompt_of(request: dict[str, Any]) -> str:
    return "\n".join(message["content"] for message in request["messages"])
