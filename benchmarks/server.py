"""An OpenAI-compatible server that replies after 100 ms: `python -m benchmarks.server PORT`."""

import asyncio
import json
import sys

from aiohttp import web

from evalcore.scorers.judges.presets import PRESETS

_LATENCY_SECONDS = 0.1
_SCORES = {
    criterion.name: {"reasoning": "It does this well.", "score": 8}
    for criterion in PRESETS["default"].criteria
}
_VERDICT = json.dumps({"scores": _SCORES, "reasoning": "A good answer."})


async def complete(request: web.Request) -> web.Response:
    """Reply to a chat completion. The models "judge", "chooser" and "teacher" act as such."""
    body = await request.json()
    await asyncio.sleep(_LATENCY_SECONDS)
    if body["model"] == "judge":
        content = _VERDICT
    elif body["model"] == "chooser":
        # It prefers the answer that says "gladly", so its verdict is the same in both orders.
        prompt = body["messages"][-1]["content"]
        winner = "A" if prompt.find("gladly") < prompt.find("<answer_B") else "B"
        content = json.dumps({"explanation": "It is friendlier.", "winner": winner})
    elif body["model"] == "teacher":
        content = json.dumps({"guidelines": ["An answer must say what was done."]})
    else:
        # Every answer differs, so that no two calls to the judge are the same.
        question = body["messages"][-1]["content"]
        content = f"{body['model']} says that, after some thought, {question}"
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 50, "completion_tokens": 50}
    return web.json_response({"choices": [choice], "usage": usage})


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), backlog=2048, access_log=None)
