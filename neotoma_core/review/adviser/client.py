"""The calls to a model's server. This module is imported only when there is something to ask."""

import os
import socket
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, suppress
from functools import partial
from threading import Event, Thread
from typing import Any

import httpx2
import openai

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json, clip, quoted
from neotoma_core.review.adviser.endpoint import KEY_VARIABLE, Endpoint
from neotoma_core.review.adviser.options import GUESSES, named_in, options_for
from neotoma_core.review.adviser.replies import MAX_REPLY, Reply
from neotoma_core.review.adviser.responses import Completion, Problem, ServerError, body_of, completion_in, models_in

TIMEOUT = 180.0
"""Seconds for one call. A local server may first have to load its model."""

_LISTING_TIMEOUT = 10.0
_MAX_BYTES = 5_000_000
_HEADERS = {
    "accept": "application/json",
    "content-type": "application/json",
    "user-agent": "neotoma",
    "x-stainless-raw-response": "stream",  # The library reads this back, and then leaves the body to us.
}
_ADDRESS = "Check llm_url, which usually ends in /v1"
_ONLY_THINKING = "The model ran out of room while it was thinking. Give it a larger context."
_failure = partial(NeotomaError, code="model_failed")
_cancelled = partial(NeotomaError, "Asking the model was cancelled.", code="cancelled")


class Client:
    """Sends prompts to one endpoint, and to nowhere else. `rejected` holds the options that it is asked without."""

    def __init__(self, endpoint: Endpoint, rejected: Iterable[str] = ()) -> None:
        self._endpoint, self._key = endpoint, os.environ.get(KEY_VARIABLE, "").strip()
        self.rejected = frozenset(rejected)
        self._socket: socket.socket | None = None
        if not (self._key.isascii() and self._key.isprintable()):
            raise _failure(f"{KEY_VARIABLE} holds characters that no key has. Copy the key again.")
        try:
            http = httpx2.Client(
                follow_redirects=False, trust_env=not endpoint.is_on_loopback, event_hooks={"request": [self._sign]}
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
                reply.set_result(self._ask(prompt, schema, cancel))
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
        raise _cancelled()

    def models(self) -> list[str]:
        """Return the names of the models that the server offers."""
        request = partial(self._api.models.with_streaming_response.list, timeout=_LISTING_TIMEOUT)
        try:
            names = models_in(self._fetch(request, _LISTING_TIMEOUT))
        except ServerError as error:
            if error.problem not in ("model", "address"):
                raise _failure(self._explain(error)) from None
            names = None
        if names is None:
            raise _failure(f"{self._endpoint.url} does not list its models. {_ADDRESS}, or give the name yourself.")
        return names

    def _ask(self, prompt: str, schema: dict[str, Json], cancel: Event) -> Reply:
        try:
            said, without = self._negotiate(prompt, schema, self.rejected, cancel)
            self.rejected = without
            # At temperature 0, some models think in circles until they run out of room.
            if said.is_only_thinking and "temperature" not in without:
                said, without = self._negotiate(prompt, schema, without | {"temperature"}, cancel)
                self.rejected = self.rejected if said.is_only_thinking else without
        except ServerError as error:
            if error.problem == "moderation":
                return Reply("", False, self._explain(error))
            raise _failure(self._explain(error)) from None
        # A word of the prompt is no secret, and local servers take any word as a key.
        text = said.text if self._key in prompt else self._hidden(said.text)
        fault = _ONLY_THINKING if said.is_only_thinking else ""
        if said.refusal:
            fault = f"The model declined to answer ({self._shown(said.refusal)})."
        return Reply(text[: MAX_REPLY + 1], said.is_cut_off, fault)

    def _negotiate(
        self, prompt: str, schema: dict[str, Json], rejected: frozenset[str], cancel: Event
    ) -> tuple[Completion, frozenset[str]]:
        """Ask until the server takes the options. Return the completion, and the options that it went without."""
        guesses, without = (guess for guess in GUESSES if not guess <= rejected), rejected
        create = self._api.chat.completions.with_streaming_response.create
        messages: list[Any] = [{"role": "user", "content": prompt}]
        while not cancel.is_set():
            sent = options_for(schema, without)
            request = partial(create, model=self._endpoint.model, messages=messages, **sent)
            try:
                said = completion_in(self._fetch(request, TIMEOUT))
            except ServerError as error:
                if error.problem in ("request", "context", "server") and (name := named_in(error.complaint, set(sent))):
                    rejected, without = rejected | {name}, without | {name}
                elif error.problem == "request" and error.status in (400, 422) and (guess := next(guesses, None)):
                    without = rejected.union(guess)
                else:
                    raise
                continue
            if said is None:
                raise _failure(f"{self._endpoint.url} did not answer as an OpenAI-compatible server does. {_ADDRESS}.")
            return said, without
        raise _cancelled()

    def _fetch(self, request: Callable[[], AbstractContextManager[openai.APIResponse[Any]]], seconds: float) -> Json:
        """Make a request, and return its JSON. What the server refuses is raised as a `ServerError`."""
        url, body, deadline = self._endpoint.url, bytearray(), time.monotonic() + seconds
        try:
            with request() as response:
                for part in response.iter_bytes():
                    body += part
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    if len(body) > _MAX_BYTES:
                        raise _failure(f"{url} sent far more than any answer holds. {_ADDRESS}.")
        except openai.APIStatusError as error:
            return body_of(error.status_code, error.response.content)
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            fix = "Try again, or choose a smaller model."
            raise _failure(f"{url} did not answer within {seconds:g} seconds. {fix}") from None
        except (openai.OpenAIError, httpx2.HTTPError, UnicodeError):
            fix = "Check that the model's server is running, and that llm_url is right."
            raise _failure(f"The connection to {url} failed. {fix}") from None
        return body_of(200, bytes(body))

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _shown(self, words: str) -> str:
        return "".join(filter(str.isprintable, clip(self._hidden(words), 200)))

    def _explain(self, error: ServerError) -> str:
        url, model = self._endpoint.url, quoted(self._endpoint.model)
        said = f"({error.status}: {self._shown(error.message)})" if error.message else f"({error.status})"
        if error.problem == "key" and self._endpoint.is_forwarded:
            return f"Ollama's cloud did not let {model} answer {said}. Sign in with `ollama signin`."
        lacks = "did not accept the key" if self._key else "needs a key"
        advice: dict[Problem, str] = {
            "redirect": f"redirects elsewhere {said}, which is never followed. Set llm_url to the final address.",
            "moderation": f"declined the text, by its content rules {said}.",
            "credit": f"has no credit left on your account {said}. Add some, or choose another model.",
            "key": f"{lacks} {said}. Put a valid one in {KEY_VARIABLE}.",
            "rate": f"has had too many requests, or your quota is used up {said}. Wait, and try again.",
            "model": f"does not know the model {model} {said}. {_ADDRESS}, and choose llm_model from its list.",
            "context": f"has no room for the prompt {said}. Give the model a larger context, or use small prompts.",
            "address": f"did not answer as an OpenAI-compatible server does {said}. {_ADDRESS}.",
            "request": f"refused the request {said}. Check llm_model.",
            "server": f"failed {said}. Look at its log, or try again later.",
        }
        return f"{url} {advice[error.problem]}"
