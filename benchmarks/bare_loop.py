"""The baseline for throughput: the calls of a run, with nothing stored, checked or scored.

It uses httpx on its fastest transport: `python -m benchmarks.bare_loop URL CASES IN_FLIGHT`.
"""

import asyncio
import itertools
import sys

import httpx
from httpx_aiohttp import HttpxAiohttpClient

_MODELS = ("a", "b")


async def main(url: str, cases: int, in_flight: int) -> None:
    """Have two models answer every case, and a judge reply to every answer."""
    # The workers share this iterator, so each pair is taken by exactly one of them.
    pending = itertools.product(range(cases), _MODELS)

    async def ask(client: httpx.AsyncClient, model: str, text: str) -> str:
        body = {"model": model, "messages": [{"role": "user", "content": text}]}
        response = await client.post(f"{url}/chat/completions", json=body)
        response.raise_for_status()
        return str(response.json()["choices"][0]["message"]["content"])

    async def worker(client: httpx.AsyncClient) -> None:
        for case, model in pending:
            answer = await ask(client, model, f"The total of ticket {case} is {case}")
            await ask(client, "judge", answer)

    async with HttpxAiohttpClient(limits=httpx.Limits(max_connections=None), timeout=60) as client:
        await asyncio.gather(*(worker(client) for _ in range(in_flight)))


if __name__ == "__main__":
    asyncio.run(main(url=sys.argv[1], cases=int(sys.argv[2]), in_flight=int(sys.argv[3])))
