"""A user's own HTTP service on loopback, which is not shaped like any vendor's API."""

import inspect
import json
import warnings
from dataclasses import dataclass

from aiohttp import web

import evalcore
from tests.support.server import Server


@dataclass
class Asked:
    """One request, as the service received it. `target` is its path and query, still encoded."""

    method: str
    target: str
    query: dict
    headers: dict
    text: str

    @property
    def body(self):
        return json.loads(self.text)


def events(*lines):
    """A response with a server-sent event for each line. What is no text is sent as JSON data."""
    blocks = [line if isinstance(line, str) else f"data: {json.dumps(line)}" for line in lines]
    return web.Response(text="".join(f"{b}\n\n" for b in blocks), content_type="text/event-stream")


class Service(Server):
    """By default it answers {"query": TEXT} with {"reply": {"text": TEXT}}.

    Attributes:
        answer: A function of `Asked`, which may be async. It returns JSON or an HTTP response.
        seen: Every request so far.
    """

    def __init__(self):
        super().__init__()
        self.answer = lambda asked: {"reply": {"text": asked.body["query"]}}

    def endpoint(self, **changes):
        """The fields of an endpoint that calls this service."""
        fields = {"url": f"{self.root}/ask", "body": {"query": "{input}"}, "answer": "reply.text"}
        return fields | changes

    async def _handle(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        asked = Asked(
            request.method, request.raw_path, dict(request.query), headers, await request.text()
        )
        self.seen.append(asked)
        await self._answering.wait()
        answer = self.answer(asked)
        if inspect.isawaitable(answer):
            answer = await answer
        return answer if isinstance(answer, web.StreamResponse) else web.json_response(answer)


def run_on(workspace, endpoint, rows, **options):
    """Run an endpoint on some rows or inputs, without scores, and return the run."""
    rows = [row if isinstance(row, dict) else {"input": row} for row in rows]
    options.setdefault("scorers", ["none"])
    with warnings.catch_warnings(action="ignore"):
        evalcore.run(rows, models=[endpoint], workspace=workspace, **options)
    return workspace.runs.all()[0]


def answers_of(workspace, run):
    """A run's answers, in the order of its cases."""
    found = workspace.runs.results(workspace.runs.get(run.id), range(run.dataset.size))
    return [result.answer for _, results in found for result in results]
