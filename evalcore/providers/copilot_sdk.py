"""Calling GitHub Copilot through its SDK, with every tool turned off."""

import asyncio
import os
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from copilot import CopilotClient, ModelCapabilitiesOverride, ModelLimitsOverride, RuntimeConnection

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.dialect import split_system, without_empty
from evalcore.providers.failures import failure
from evalcore.providers.keys import without_key
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.messages import written_turns
from evalcore.records.models import Connection, Model
from evalcore.records.text import valid_unicode
from evalcore.records.usage import reported_tokens, token_sum

_NO_DEADLINE = 86_400.0
"""The guard enforces the timeout, because the SDK's own would not stop the work."""
_IN_OWN_SESSION = "import os, sys; os.setsid(); os.execvp(sys.argv[1], sys.argv[1:])"
"""Starts the runtime apart from the terminal, whose Ctrl-C would end it with calls in flight."""


class _Login(NamedTuple):
    """A login that `copilot login` saved: the GitHub server that it is for, and its token."""

    host: str
    token: str


class CopilotProvider:
    """A provider that runs one Copilot runtime process, with a fresh session for each call.

    With an address, the runtime uses that OpenAI-compatible server and needs no GitHub login.
    """

    def __init__(self, connection: Connection, key: str | None, *, key_advice: str) -> None:
        self._connection = connection
        self._key = key
        self._key_advice = key_advice
        # The runtime writes prompts and answers to its folder, so that is not in the workspace.
        self._folder = TemporaryDirectory(prefix="evalcore-copilot-", ignore_cleanup_errors=True)
        self._client: CopilotClient | None = None
        self._starting = asyncio.Lock()

    async def _running_client(self) -> CopilotClient:
        async with self._starting:
            if self._client is None:
                try:
                    self._client = await self._start_client()
                except Exception as error:
                    raise self._error(
                        f"Copilot's runtime did not start: {error}", Failure.FATAL
                    ) from None
        return self._client

    async def _start_client(self) -> CopilotClient:
        """Start a runtime that sees none of the user's instructions, plugins or settings."""
        has_own_server = bool(self._connection.base_url)
        environment = dict(os.environ)
        if not has_own_server and not self._key:
            login = await _saved_login(self._folder.name)
            if login:
                self._key = login.token
                environment["COPILOT_GH_HOST"] = login.host
        runtime = RuntimeConnection.for_stdio()
        client = CopilotClient(
            connection=runtime,
            mode="empty",
            base_directory=self._folder.name,
            working_directory=self._folder.name,
            env=environment,
            github_token=None if has_own_server else self._key,
            use_logged_in_user=not has_own_server and not self._key,
            log_level="none",
        )
        if sys.platform != "win32" and runtime.path:  # The client has filled in the path.
            command = ["node", runtime.path] if runtime.path.endswith(".js") else [runtime.path]
            runtime.path, runtime.args = sys.executable, ("-I", "-c", _IN_OWN_SESSION, *command)
        await client.start()
        return client

    async def send(self, model: Model, request: Request) -> Reply:
        if request.tools:
            raise ProviderError("Copilot cannot be given tools.", Failure.FATAL)
        client = await self._running_client()
        system, turns = split_system(request)
        if len(turns) == 1:
            prompt = turns[0]["content"]
        else:
            prompt = written_turns(turns)
        events: list[Any] = []
        try:
            session = await client.create_session(
                model=model.name,
                available_tools=[],
                system_message={"mode": "replace", "content": system},
                on_event=events.append,
                **self._session_options(model),
            )
        except Exception as error:
            raise self._error(f"Copilot opened no session: {error}", Failure.FATAL) from None
        started = time.perf_counter()
        try:
            answer: Any = await session.send_and_wait(prompt, timeout=_NO_DEADLINE)
            latency_ms = (time.perf_counter() - started) * 1000
        except asyncio.CancelledError:
            with suppress(Exception):
                await session.abort()
            raise
        except Exception as error:
            raise self._call_error(events, error) from None
        finally:
            with suppress(Exception):
                await client.delete_session(session.session_id)
        text = answer.data.content if answer else ""
        usages = [event.data for event in events if event.type.value == "assistant.usage"]
        return Reply(
            valid_unicode(without_key(text, self._key)),
            flag=_flag(usages),
            tokens=_tokens(usages),
            latency_ms=latency_ms,
        )

    async def list_models(self) -> list[str]:
        client = await self._running_client()
        try:
            return sorted(model.id for model in await client.list_models())
        except Exception as error:
            raise self._error(f"Copilot listed no models: {error}", Failure.FATAL) from None

    async def check_key(self) -> bool:
        """GitHub lists Copilot's models only to someone who is signed in."""
        if self._connection.base_url:
            return False
        await self.list_models()
        return True

    async def close(self) -> None:
        if self._client:
            with suppress(Exception):
                await self._client.stop()
        self._folder.cleanup()

    def _session_options(self, model: Model) -> dict[str, Any]:
        options: dict[str, Any] = {"reasoning_effort": model.effort}
        if model.max_tokens:
            limits = ModelLimitsOverride(max_output_tokens=model.max_tokens)
            options["model_capabilities"] = ModelCapabilitiesOverride(limits=limits)
        if self._connection.base_url:
            options["provider"] = without_empty(
                type="openai",
                base_url=self._connection.base_url,
                api_key=self._key,
                max_output_tokens=model.max_tokens,
            )
        return options

    def _call_error(self, events: list[Any], error: Exception) -> ProviderError:
        for event in events:
            if event.type.value == "session.error" and event.data.status_code:
                return failure(
                    self._connection,
                    self._key,
                    status=event.data.status_code,
                    headers={},
                    text=str(error),
                    key_advice=self._key_advice,
                )
        text = str(error).lower()
        is_about_account = any(word in text for word in ("authenticat", "authoriz", "quota"))
        kind = Failure.FATAL if is_about_account else Failure.TRANSIENT
        return self._error(f"Copilot failed: {error}", kind)

    def _error(self, message: str, kind: Failure) -> ProviderError:
        may_be_billed = kind is Failure.TRANSIENT
        return ProviderError(without_key(message, self._key), kind, may_be_billed=may_be_billed)


async def _saved_login(working_directory: str) -> _Login | None:
    """Ask for the user's current login, through a runtime that opens no session.

    The runtime that makes the calls cannot find it, because it reads neither the user's own folder
    nor the system's keychain.
    """
    async with CopilotClient(working_directory=working_directory, log_level="none") as client:
        current = await client.get_auth_status()
        accounts = await client.rpc.account.get_all_users()
    for account in accounts:
        user = account["authInfo"]
        is_current = (user.get("host"), user.get("login")) == (current.host, current.login)
        if current.isAuthenticated and is_current and account.get("token"):
            return _Login(host=user["host"], token=account["token"])
    return None


def _flag(usages: list[Any]) -> str:
    reasons = {usage.finish_reason for usage in usages}
    if "content_filter" in reasons:
        return REFUSAL
    return CUT_OFF if "length" in reasons else ""


def _tokens(usages: list[Any]) -> Tokens | None:
    """Add up the usage of a session's calls."""
    return reported_tokens(
        input=token_sum(*(usage.input_tokens for usage in usages)),
        output=token_sum(*(usage.output_tokens for usage in usages)),
        cache_read=token_sum(*(usage.cache_read_tokens for usage in usages)),
        cache_write=token_sum(*(usage.cache_write_tokens for usage in usages)),
    )
