"""The yardstick: the same calls by httpx on its quickest transport, with nothing stored or read.

`python -m benchmarks.bare_loop URL CASES IN_FLIGHT`
"""

import asyncio
import itertools
import sys

import httpx
from httpx_aiohttp import HttpxAiohttpClient


async def main(url: str, cases: int, in_flight: int) -> None:
    """Answer and judge each case for two models."""
    jobs = itertools.product(range(cases), "ab")

    async def ask(model: str, text: str) -> str:
        body = {"model": model, "messages": [{"role": "user", "content": text}]}
        response = await client.post(f"{url}/chat/completions", json=body)
        return str(response.raise_for_status().json()["choices"][0]["message"]["content"])

    async def worker() -> None:
        for case, model in jobs:
            await ask("judge", await ask(model, f"The total of ticket {case} is {case}"))

    async with HttpxAiohttpClient(limits=httpx.Limits(max_connections=None), timeout=60) as client:
        await asyncio.gather(*(worker() for _ in range(in_flight)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
