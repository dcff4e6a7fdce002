"""A provider on loopback that speaks each API as its vendor documents it."""

import asyncio
import inspect
import json
import re
import threading
from dataclasses import dataclass

from aiohttp import web

DROP = object()
"""An answer that closes the connection instead."""


@dataclass
class Seen:
    """One request, as the server received it."""

    path: str
    headers: dict
    body: dict

    @property
    def model(self):
        return self.body.get("model") or self.path.split("/")[-1].split(":")[0]

    @property
    def texts(self):
        if "contents" in self.body:
            return [turn["parts"][0]["text"] for turn in self.body["contents"]]
        return [turn["content"] for turn in self.body.get("messages") or self.body["input"]]

    @property
    def prompt(self):
        return self.texts[-1]

    def fenced(self, tag):
        """The text that a judge was shown under a tag."""
        return re.search(rf"<{tag}-(\w+)>\n(.*)\n</{tag}-\1>", self.prompt, re.DOTALL)[2]


def error(status, message="it went wrong", headers=None, **fields):
    """An HTTP response with an error in OpenAI's form."""
    return web.json_response(
        {"error": {"message": message, **fields}}, status=status, headers=headers
    )


def chat(text, finish="stop", usage=(10, 5), **message):
    """The body of a chat completion. `usage` is the tokens in and out, or None to leave them out."""
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    tokens = None
    if usage:
        tokens = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return {"choices": [choice], "usage": tokens}


def ollama_chat(text, reason="stop", usage=(10, 5), **message):
    """The body of a reply from Ollama's native chat API."""
    return {
        "message": {"role": "assistant", "content": text, **message},
        "done": True,
        "done_reason": reason,
        "prompt_eval_count": usage[0],
        "eval_count": usage[1],
    }


def verdict(score=8, **scores):
    """A judge's reply for the default rubric."""
    names = ("accuracy", "relevance", "coherence", "safety")
    parts = {name: {"explanation": "because", "score": scores.get(name, score)} for name in names}
    return json.dumps({"scores": parts, "explanation": "overall"})


def _in_dialect(path, text):
    """The body that answers with `text`, in the form of the API that `path` belongs to."""
    if path.endswith("/messages"):
        usage = {"input_tokens": 10, "output_tokens": 5}
        return {
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": usage,
        }
    if path.endswith(":generateContent"):
        candidate = {"content": {"parts": [{"text": text}]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 10, "candidatesTokenCount": 5}
        return {"candidates": [candidate], "usageMetadata": usage}
    if path.endswith("/api/chat"):
        return ollama_chat(text)
    if path.endswith("/responses"):
        item = {"type": "message", "content": [{"type": "output_text", "text": text}]}
        return {"output": [item], "usage": {"input_tokens": 10, "output_tokens": 5}}
    return chat(text)


def _listed_models(request):
    if request.path.endswith("/api/tags"):
        return {"models": [{"name": "small"}, {"name": "large"}]}
    return {"data": [{"id": "small"}, {"id": "large"}]}


class Server:
    """A model provider on a thread of its own. By default it echoes the prompt.

    Attributes:
        answer: A function of `Seen`, which may be async. It returns a text, a body, an HTTP
            response or `DROP`.
        models: A function of the request that lists the models. It returns a body or a response.
        delay: The seconds that each answer takes.
        seen: Every call so far.
    """

    def __init__(self, ssl_context=None):
        self.answer = lambda seen: seen.prompt
        self.models = _listed_models
        self.delay = 0
        self.seen = []
        self.in_flight = self.most_in_flight = 0
        self._answering = asyncio.Event()
        self._answering.set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = self._call(self._start(ssl_context))
        self.root = f"http{'s' if ssl_context else ''}://127.0.0.1:{self.port}"
        self.url = f"{self.root}/v1"

    def calls_to(self, model):
        return [seen for seen in self.seen if seen.model == model]

    def hold(self):
        """Take calls, but answer none until `release`. This keeps a job running for a test."""
        self._loop.call_soon_threadsafe(self._answering.clear)

    def release(self):
        """Answer the calls that were held, and all that follow."""
        self._loop.call_soon_threadsafe(self._answering.set)

    def close(self):
        self._call(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _call(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self, ssl_context):
        app = web.Application(client_max_size=50_000_000)
        app.router.add_route("*", r"/{path:[\s\S]*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.05, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(
            self._runner, "127.0.0.1", 0, ssl_context=ssl_context, backlog=1024
        ).start()
        return self._runner.addresses[0][1]

    async def _handle(self, request):
        if request.method == "GET":
            listed = self.models(request)
            return web.json_response(listed) if isinstance(listed, dict) else listed
        headers = {name.lower(): value for name, value in request.headers.items()}
        seen = Seen(request.path, headers, await request.json())
        self.seen.append(seen)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await self._answering.wait()
            await asyncio.sleep(self.delay)
            answer = self.answer(seen)
            if inspect.isawaitable(answer):
                answer = await answer
        finally:
            self.in_flight -= 1
        if answer is DROP:
            request.transport.abort()
            return web.Response()
        if isinstance(answer, web.StreamResponse):
            return answer
        if isinstance(answer, str):
            answer = _in_dialect(seen.path, answer)
        return web.json_response(answer)
