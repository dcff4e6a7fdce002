"""An OpenAI-compatible server that takes 100 ms: `python -m benchmarks.server PORT`."""

import asyncio
import json
import sys

from aiohttp import web

from evalcore.scorers.judges.presets import PRESETS

_SCORES = {
    c.name: {"reasoning": "It does this well.", "score": 8} for c in PRESETS["default"].criteria
}
_VERDICT = json.dumps({"scores": _SCORES, "reasoning": "A good answer."})


async def complete(request: web.Request) -> web.Response:
    """Each model and question gets its own answer, so that no two calls are the same."""
    body = await request.json()
    await asyncio.sleep(0.1)
    answer = f"{body['model']} says that, after some thought, {body['messages'][-1]['content']}"
    message = {"role": "assistant", "content": _VERDICT if body["model"] == "judge" else answer}
    usage = {"prompt_tokens": 50, "completion_tokens": 50}
    return web.json_response(
        {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}
    )


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), backlog=2048, access_log=None)
