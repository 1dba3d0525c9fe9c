"""A chat model behind any OpenAI-compatible server."""

import json
import os
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from evigraph_common.cache import ContentCache
from evigraph_common.errors import InputError, ServiceError

T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=BaseModel)


class BadReplyError(ServiceError):
    """The server answered, but not in the form asked for."""


class ChatModel:
    """The model `name` at `OPENAI_BASE_URL`, with `OPENAI_API_KEY` where the server wants one.

    The client retries time-outs, rate limits and server errors. Good replies are cached, so a repeated run
    costs nothing and gives the same result.

    Args:
        name: The model's name on the server.
        base_url: The server, in place of `OPENAI_BASE_URL`.
        timeout: Seconds to wait for one reply.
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
            max_tokens: The longest reply.

        Returns:
            The reply.

        Raises:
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
            max_tokens: The longest reply.

        Returns:
            The reply, checked against `schema`.

        Raises:
            BadReplyError: The reply does not fit.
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
        if stored := self._cache.get([key]):
            return parse(stored[key].decode())
        text = self._send(request)
        result = parse(text)
        self._cache.put({key: text.encode()})
        return result

    def _send(self, request: dict[str, Any]) -> str:
        import openai

        server = f"the LLM server at {self._client.base_url.copy_with(userinfo=b'')}"
        try:
            return str(self._client.chat.completions.create(**request).choices[0].message.content or "")
        except openai.APITimeoutError as error:
            raise ServiceError(f"{server} timed out") from error
        except openai.APIConnectionError as error:
            raise ServiceError(f"{server} cannot be reached") from error
        except openai.APIStatusError as error:
            cause = " ".join(error.message.split())[:300]
            raise ServiceError(
                f"{server} refused the request with status {error.status_code}: {cause}"
            ) from error
        except (ValueError, AttributeError, IndexError, TypeError) as error:
            raise ServiceError(f"{server} did not answer with a valid chat completion") from error
