"""GitHub Copilot, through its SDK, with every tool off."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from copilot import CopilotClient, ModelCapabilitiesOverride, ModelLimitsOverride

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.dialect import system_apart
from evalcore.providers.failures import failure
from evalcore.providers.keys import without_key
from evalcore.records.calls import CUT_OFF, Reply, Request, Tokens
from evalcore.records.models import Connection, Model
from evalcore.records.text import valid_unicode

_NO_DEADLINE = 86_400.0
"""The guard keeps the time, and the SDK's own timeout would not stop the work."""


class CopilotProvider:
    """One runtime process, and a fresh session for each call.

    With an address, the runtime uses that OpenAI-compatible server and needs no GitHub login.
    """

    def __init__(self, connection: Connection, key: str | None, home: Path) -> None:
        self._connection, self._key, self._folder = connection, key, home / "copilot"
        self._client: CopilotClient | None = None
        self._starting = asyncio.Lock()

    async def _started(self) -> CopilotClient:
        async with self._starting:
            if self._client is None:
                own_server = bool(self._connection.base_url)
                self._folder.mkdir(exist_ok=True)
                try:
                    client = CopilotClient(
                        mode="empty",
                        base_directory=str(self._folder),
                        working_directory=str(self._folder),
                        github_token=None if own_server else self._key,
                        use_logged_in_user=not own_server and not self._key,
                        log_level="none",
                    )
                    await client.start()
                except Exception as error:
                    raise self._error(
                        f"Copilot's runtime did not start: {error}", Failure.FATAL
                    ) from None
                self._client = client
        return self._client

    async def send(self, model: Model, request: Request) -> Reply:
        client = await self._started()
        system, turns = system_apart(request)
        prompt = "\n\n".join(f"{m['role']}: {m['content']}" for m in turns)
        events: list[Any] = []
        try:
            session = await client.create_session(
                model=model.name,
                available_tools=[],
                system_message={"mode": "replace", "content": system},
                on_event=events.append,
                **self._options(model),
            )
        except Exception as error:
            raise self._error(f"Copilot opened no session: {error}", Failure.FATAL) from None
        started = time.perf_counter()
        try:
            answer: Any = await session.send_and_wait(
                turns[0]["content"] if len(turns) == 1 else prompt, timeout=_NO_DEADLINE
            )
            latency_ms = (time.perf_counter() - started) * 1000
        except asyncio.CancelledError:
            with suppress(Exception):
                await session.abort()
            raise
        except Exception as error:
            raise self._failed(events, error) from None
        finally:
            with suppress(Exception):
                await client.delete_session(session.session_id)
        text = answer.data.content if answer else ""
        usages = [event.data for event in events if event.type.value == "assistant.usage"]
        return Reply(
            valid_unicode(without_key(text, self._key)),
            flag=CUT_OFF if any(usage.finish_reason == "length" for usage in usages) else "",
            tokens=_tokens(usages),
            latency_ms=latency_ms,
        )

    async def list_models(self) -> list[str]:
        client = await self._started()
        try:
            return sorted(model.id for model in await client.list_models())
        except Exception as error:
            raise self._error(f"Copilot listed no models: {error}", Failure.FATAL) from None

    async def close(self) -> None:
        if self._client:
            with suppress(Exception):
                await self._client.stop()

    def _options(self, model: Model) -> dict[str, Any]:
        options: dict[str, Any] = {"reasoning_effort": model.effort}
        if model.max_tokens:
            limits = ModelLimitsOverride(max_output_tokens=model.max_tokens)
            options["model_capabilities"] = ModelCapabilitiesOverride(limits=limits)
        if self._connection.base_url:
            server = {"type": "openai", "base_url": self._connection.base_url}
            extras = {"api_key": self._key, "max_output_tokens": model.max_tokens}
            options["provider"] = server | {name: v for name, v in extras.items() if v}
        return options

    def _failed(self, events: list[Any], error: Exception) -> ProviderError:
        for event in events:
            if event.type.value == "session.error" and event.data.status_code:
                return failure(self._connection, self._key, event.data.status_code, {}, str(error))
        login = any(word in str(error).lower() for word in ("authenticat", "authoriz", "quota"))
        return self._error(
            f"Copilot failed: {error}", Failure.FATAL if login else Failure.TRANSIENT
        )

    def _error(self, message: str, kind: Failure) -> ProviderError:
        billed = kind is Failure.TRANSIENT
        return ProviderError(without_key(message, self._key), kind, may_be_billed=billed)


def _tokens(usages: list[Any]) -> Tokens | None:
    parts = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    tokens = Tokens(*(sum(int(getattr(u, part) or 0) for u in usages) for part in parts))
    return tokens if tokens.input or tokens.output else None
