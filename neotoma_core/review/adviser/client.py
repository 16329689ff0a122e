"""The calls to a model's server. This module is imported only when there is something to ask."""

import os
import socket
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from threading import Event, Thread

import httpx2
import openai
import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json, clip, quoted
from neotoma_core.review.adviser.endpoint import KEY_VARIABLE, Endpoint
from neotoma_core.review.adviser.replies import MAX_REPLY, Reply

TIMEOUT = 180.0
"""Seconds for one call. A local server may first have to load its model."""

_MAX_TOKENS = 4_000
_MAX_BYTES = 1_000_000
_HEADERS = {
    "accept": "application/json",
    "content-type": "application/json",
    "user-agent": "neotoma",
    "x-stainless-raw-response": "stream",  # The library reads this back, and then leaves the body to us.
}
_ADDRESS = "Check llm_url, which usually ends in /v1"
_failure = partial(NeotomaError, code="model_failed")


class Client:
    """Sends prompts to one endpoint, and to nowhere else."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._key = endpoint, os.environ.get(KEY_VARIABLE, "").strip()
        self._first_form = 0
        self._socket: socket.socket | None = None
        if not (self._key.isascii() and self._key.isprintable()):
            raise _failure(f"{KEY_VARIABLE} holds characters that no key has. Copy the key again.")
        try:
            http = httpx2.Client(
                follow_redirects=False, trust_env=not endpoint.is_local, event_hooks={"request": [self._sign]}
            )
            self._api = openai.OpenAI(
                base_url=endpoint.url, api_key="unused", timeout=TIMEOUT, max_retries=0, http_client=http
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL):
            fix = "Check llm_url, and any proxy or certificate variables."
            raise _failure(f"No connection to {endpoint.url} can be set up. {fix}") from None

    def close(self) -> None:
        """Close the connection."""
        self._api.close()

    def _sign(self, request: httpx2.Request) -> None:
        # The library adds headers from OPENAI_* variables, which were meant for another service.
        request.headers.clear()
        request.headers.update(_HEADERS)
        request.headers.update({"host": request.url.netloc.decode(), "content-length": str(len(request.content))})
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"
        request.extensions["trace"] = self._trace

    def _trace(self, _event: str, info: dict[str, Json]) -> None:
        if stream_info := getattr(info.get("return_value"), "get_extra_info", None):
            self._socket = stream_info("socket")

    def ask(self, prompt: str, schema: dict[str, Json], cancel: Event) -> Reply:
        """Return the reply to a prompt, or refuse with what went wrong and what to do. `cancel` ends the wait."""
        reply = Future[Reply]()

        def work() -> None:
            try:
                reply.set_result(self._ask(prompt, schema))
            except Exception as error:
                reply.set_exception(error)

        # A blocked read cannot be interrupted, so it is left to a thread that the process need not wait for.
        if not cancel.is_set():
            Thread(target=work, daemon=True).start()
        while not cancel.is_set():
            if wait([reply], timeout=0.1).done:
                return reply.result()
        if self._socket:
            with suppress(OSError):  # Hanging up tells the server to stop generating.
                self._socket.shutdown(socket.SHUT_RDWR)
        raise NeotomaError("Asking the model was cancelled.", code="cancelled")

    def _ask(self, prompt: str, schema: dict[str, Json]) -> Reply:
        url = self._endpoint.url
        try:
            body = self._negotiate(prompt, schema)
        except openai.APIStatusError as error:
            raise _failure(self._explain(error)) from None
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            fix = "Try again, or choose a smaller model."
            raise _failure(f"{url} did not answer within {TIMEOUT:g} seconds. {fix}") from None
        except (openai.OpenAIError, httpx2.HTTPError, UnicodeError):
            fix = "Check that the model's server is running, and that llm_url is right."
            raise _failure(f"The connection to {url} failed. {fix}") from None
        text, is_cut_off = self._content(body)
        # A word of the prompt is no secret, and local servers take any word as a key.
        return Reply((text if self._key in prompt else self._hidden(text))[: MAX_REPLY + 1], is_cut_off)

    def _negotiate(self, prompt: str, schema: dict[str, Json]) -> bytes:
        """Ask for structured output, then with ever fewer options while the server rejects them."""
        shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        plain = {"temperature": 0, "max_tokens": _MAX_TOKENS}
        forms: list[dict[str, Json]] = [plain | {"response_format": shape}, plain, {}]
        while True:
            try:
                return self._post(prompt, forms[self._first_form])
            except openai.APIStatusError as error:
                is_about_form = error.status_code in (400, 422) or (
                    error.status_code >= 500 and "response_format" in error.message
                )
                if not is_about_form or not forms[self._first_form]:
                    raise
                self._first_form += 1

    def _post(self, prompt: str, options: dict[str, Json]) -> bytes:
        body, deadline = bytearray(), time.monotonic() + TIMEOUT
        with self._api.chat.completions.with_streaming_response.create(
            model=self._endpoint.model, messages=[{"role": "user", "content": prompt}], **options
        ) as response:
            for part in response.iter_bytes():
                body += part
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > _MAX_BYTES:
                    raise _failure(f"{self._endpoint.url} sent far more than any answer holds. {_ADDRESS}.")
        return bytes(body)

    def _content(self, body: bytes) -> tuple[str, bool]:
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            choice = orjson.loads(body)["choices"][0]
            text = choice["message"].get("content") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            if isinstance(text, str):
                return text, choice.get("finish_reason") == "length"
        raise _failure(f"{self._endpoint.url} did not answer as an OpenAI-compatible server does. {_ADDRESS}.")

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _explain(self, error: openai.APIStatusError) -> str:
        url, status = self._endpoint.url, error.status_code
        if status in (401, 403):
            cause = "did not accept the key" if self._key else "needs a key"
            return f"{url} {cause} ({status}). Put a valid one in {KEY_VARIABLE}."
        if status == 404:
            return f"{url} does not know the model {quoted(self._endpoint.model)} (404). {_ADDRESS}, and llm_model."
        if status == 429:
            return f"{url} has had too many requests, or your quota is used up (429). Wait, and try again."
        if status < 400:
            return f"{url} redirects elsewhere ({status}), which is never followed. Set llm_url to the final address."
        said = error.body.get("message") if isinstance(error.body, dict) else error.body
        words = clip(self._hidden(said), 200) if isinstance(said, str) else ""
        detail = f"{status}: {''.join(filter(str.isprintable, words))}" if words else status
        if status >= 500:
            return f"The server at {url} failed ({detail}). Look at its log, or try again later."
        return f"{url} refused the request ({detail}). Check llm_model, and that its context holds 4,096 tokens."
