"""Tools and earlier calls go out in each vendor's own form, and its calls are read right."""

import asyncio
import json

import pytest

from evalcore.guard.caller import cache_key
from evalcore.guard.charges import request_size
from evalcore.providers.base import ProviderError
from evalcore.providers.registry import PROVIDERS
from evalcore.records.calls import Request
from evalcore.records.conversations import conversation
from evalcore.records.models import Connection, Model
from evalcore.records.tool_declarations import read_tools
from tests.support.sdk_types import validate
from tests.support.server import chat, error

KEY = "sk-test-0123456789abcdefghij"
ROUTES = {
    "chat": ("openai", "m"),
    "responses": ("openai", "gpt-5-pro"),
    "anthropic": ("anthropic", "m"),
    "gemini": ("gemini", "m"),
    "ollama": ("ollama", "m"),
}
every_api = pytest.mark.parametrize("api", ROUTES)
SCHEMA = {"type": "dict", "properties": {"n": {"type": "float"}}, "required": ["n"]}
TOOLS = read_tools(
    [
        {"name": "math.root", "description": "A square root.", "parameters": SCHEMA},
        {"name": "math_root", "parameters": SCHEMA, "strict": True},
        {"name": "now"},
    ]
)
QUESTION = ({"role": "user", "content": "q"},)
HISTORY = conversation(
    json.dumps(
        [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Roots of 4 and -1?"},
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [
                    {"function": {"name": "math.root", "arguments": '{"n": 4}'}},
                    {"function": {"name": "math.root", "arguments": '{"n": -'}},
                ],
            },
            {"role": "tool", "content": "2"},
            {"role": "tool", "content": "negative", "is_error": True},
            {"role": "assistant", "content": "One moment.", "function_call": {"name": "now"}},
            {"role": "function", "name": "now", "content": ""},
        ]
    )
)


@pytest.fixture
def ask(server):
    """Send one request, with tools unless told otherwise, and return its reply."""

    def ask(api, messages=QUESTION, tools=TOOLS):
        kind, name = ROUTES.get(api, (api, "m"))
        definition = PROVIDERS[kind]
        address = definition.clean_url(server.root if kind == "azure" else server.url)
        connection = Connection(name="mine", kind=kind, base_url=address)
        model = Model(label="m", source="provider", name=name, connection=connection)

        async def call():
            provider = definition.open(connection, KEY)
            try:
                return await provider.send(model, Request(messages, tools=tools))
            finally:
                await provider.close()

        return asyncio.run(call())

    return ask


def sdk_reply(api, calls, words="", thinking="", ending=None):
    """The body of a reply that the vendor's SDK has built. A call is a name and its arguments."""
    reply = globals()[f"_{api}_reply"](calls, words, thinking, ending)
    return reply.model_dump(mode="json", by_alias=True, exclude_none=api in ("gemini", "ollama"))


def _text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _chat_reply(calls, words, thinking, ending):
    from openai.types.chat import ChatCompletion

    listed = [
        {"id": "c", "type": "function", "function": {"name": name, "arguments": _text(arguments)}}
        for name, arguments in calls
    ]
    message = {
        "role": "assistant",
        "content": words or None,
        "tool_calls": listed,
        "reasoning": thinking,
    }
    choice = {"index": 0, "finish_reason": ending or "tool_calls", "message": message}
    return ChatCompletion(id="1", object="chat.completion", created=1, model="m", choices=[choice])


def _responses_reply(calls, words, thinking, ending):
    from openai.types import responses

    text = responses.ResponseOutputText(type="output_text", text=words, annotations=[])
    output = [
        responses.ResponseReasoningItem(
            id="r", type="reasoning", summary=[{"type": "summary_text", "text": thinking}]
        ),
        responses.ResponseOutputMessage(
            id="m", type="message", role="assistant", status="completed", content=[text]
        ),
        *(
            responses.ResponseFunctionToolCall(
                type="function_call", call_id="c", name=name, arguments=_text(arguments)
            )
            for name, arguments in calls
        ),
    ]
    return responses.Response.model_construct(
        output=output,
        status="incomplete" if ending else "completed",
        incomplete_details={"reason": ending} if ending else None,
    )


def _anthropic_reply(calls, words, thinking, ending):
    from anthropic.types import Message

    content = [
        {"type": "thinking", "thinking": thinking, "signature": "s"},
        {"type": "text", "text": words},
        *({"type": "tool_use", "id": "c", "name": name, "input": each} for name, each in calls),
    ]
    usage = {"input_tokens": 10, "output_tokens": 5}
    return Message(
        id="1",
        type="message",
        role="assistant",
        model="m",
        content=content,
        usage=usage,
        stop_reason=ending or "tool_use",
    )


def _gemini_reply(calls, words, thinking, ending):
    from google.genai import types

    parts = [
        types.Part(text=thinking, thought=True),
        types.Part(text=words),
        *(
            types.Part(
                function_call=types.FunctionCall(name=name, args=each or None),
                thought_signature=b"s",
            )
            for name, each in calls
        ),
    ]
    candidate = types.Candidate(
        content=types.Content(role="model", parts=parts), finish_reason=ending or "STOP"
    )
    usage = {"prompt_token_count": 10, "candidates_token_count": 5}
    return types.GenerateContentResponse(candidates=[candidate], usage_metadata=usage)


def _ollama_reply(calls, words, thinking, ending):
    from ollama import ChatResponse

    listed = [{"function": {"name": name, "arguments": each}} for name, each in calls]
    message = {"role": "assistant", "content": words, "thinking": thinking, "tool_calls": listed}
    return ChatResponse(model="m", done=True, done_reason=ending or "stop", message=message)


def pairs(reply):
    return [(call["name"], call["arguments"]) for call in reply.tool_calls]


@pytest.mark.parametrize("api", [*ROUTES, "azure", "openrouter", "compatible"])
def test_a_request_has_the_types_of_the_vendors_sdk(api, ask, server):
    server.answer = lambda seen: "Done."
    ask(api, HISTORY)
    form = api if api in ROUTES else "chat"
    body = server.seen[0].body
    validate(form, body)
    assert '"type": "number"' in json.dumps(body["tools"])
    body["tools"][0]["unknown"] = 1
    with pytest.raises((AssertionError, ValueError)):
        validate(form, body)


@every_api
def test_a_request_without_tools_does_not_mention_them(api, ask, server):
    ask(api, tools=())
    assert "tools" not in server.seen[0].body


def test_each_result_answers_its_call(ask, server):
    server.answer = lambda seen: "Done."
    for api in ROUTES:
        ask(api, HISTORY)
    chats, items, anthropic, gemini, ollama = (seen.body for seen in server.seen)
    ids = [call["id"] for call in chats["messages"][2]["tool_calls"]]
    assert len(set(ids)) == 2
    assert [(turn["tool_call_id"], turn["content"]) for turn in chats["messages"][3:5]] == [
        (ids[0], "2"),
        (ids[1], "Error: negative"),
    ]
    assert [item["call_id"] for item in items["input"][2:6]] == ids * 2
    assert anthropic["messages"][1]["content"][0] == {
        "type": "tool_use",
        "id": ids[0],
        "name": "math_root_2",
        "input": {"n": 4},
    }
    assert anthropic["messages"][2]["content"] == [
        {"type": "tool_result", "tool_use_id": ids[0], "content": "2"},
        {"type": "tool_result", "tool_use_id": ids[1], "content": "negative", "is_error": True},
    ]
    responses = [part["functionResponse"]["response"] for part in gemini["contents"][2]["parts"]]
    assert responses == [{"output": "2"}, {"error": "negative"}]
    assert ollama["messages"][3] == {"role": "tool", "tool_name": "math.root", "content": "2"}


@every_api
def test_several_calls_are_read_beside_words_and_thinking(api, ask, server):
    sent_name = "math.root" if api in ("gemini", "ollama") else "math_root_2"
    calls = [(sent_name, {"n": 2.5}), ("math_root", {"n": "é"}), ("now", {})]
    server.answer = lambda seen: sdk_reply(api, calls, "Let me see.", "Hmm.")
    reply = ask(api)
    assert f'"{sent_name}"' in json.dumps(server.seen[0].body["tools"])
    assert pairs(reply) == [("math.root", {"n": 2.5}), *calls[1:]]
    assert (reply.text, reply.reasoning, reply.flag) == ("Let me see.", "Hmm.", "")


def test_a_name_is_made_to_fit_whatever_it_holds(ask, server):
    names = ["a" * 70 + "x", "a" * 70 + "y", "查询", "天气", "get weather"]

    def call_all(seen):
        return sdk_reply("chat", [(tool["function"]["name"], {}) for tool in seen.body["tools"]])

    server.answer = call_all
    reply = ask("chat", tools=tuple({"name": name} for name in names))
    sent = {tool["function"]["name"] for tool in server.seen[0].body["tools"]}
    assert len(sent) == 5 and all(name.isascii() and len(name) <= 64 for name in sent)
    assert [name for name, _ in pairs(reply)] == names


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_empty_arguments_are_none_and_broken_ones_are_kept(api, ask, server):
    broken = ['{"n": ', "[1]", '{"n": NaN}', '"{}"']
    server.answer = lambda seen: sdk_reply(api, [("now", each) for each in ("", *broken)])
    assert [arguments for _, arguments in pairs(ask(api))] == [{}, *broken]


@pytest.mark.parametrize(
    ("api", "ending", "arguments"),
    [
        ("chat", "length", ""),
        ("chat", "length", '{"n'),
        ("responses", "max_output_tokens", ""),
        ("anthropic", "max_tokens", {}),
    ],
)
def test_a_call_that_is_cut_off_does_not_look_whole(api, ending, arguments, ask, server):
    server.answer = lambda seen: sdk_reply(api, [("now", {}), ("now", arguments)], ending=ending)
    reply = ask(api)
    assert (reply.flag, [type(each) for _, each in pairs(reply)]) == ("cut off", [dict, str])


@pytest.mark.parametrize(
    ("api", "ending", "calls"),
    [
        ("gemini", "MALFORMED_FUNCTION_CALL", []),
        ("gemini", "UNEXPECTED_TOOL_CALL", []),
        ("anthropic", "schema_enforcement_failed", [("now", {})]),
    ],
)
def test_a_call_that_the_vendor_rejects_is_the_models_malformed_call(
    api, ending, calls, ask, server
):
    server.answer = lambda seen: sdk_reply(api, calls, ending=ending)
    reply = ask(api)
    ((_, arguments),) = pairs(reply)
    assert isinstance(arguments, str) and ending in arguments and reply.tokens.output == 5
    with pytest.raises(ProviderError, match=ending):
        ask(api, tools=())


def test_gateways_and_servers_report_a_malformed_call_in_their_own_ways(ask, server):
    passed_on = chat(None, "error")
    passed_on["choices"][0]["native_finish_reason"] = "MALFORMED_FUNCTION_CALL"
    for api, answer in (
        ("openrouter", passed_on),
        ("compatible", error(400, "Failed to call a function.", code="tool_use_failed")),
        ("ollama", error(500, "error parsing tool call: raw='{'")),
    ):
        server.answer = lambda seen, answer=answer: answer
        assert [type(each) for _, each in pairs(ask(api))] == [str]


def test_a_missing_signature_is_not_the_models_fault(ask, server):
    server.answer = lambda seen: sdk_reply("gemini", [], ending="MISSING_THOUGHT_SIGNATURE")
    with pytest.raises(ProviderError, match="MISSING_THOUGHT_SIGNATURE"):
        ask("gemini")


def test_gemini_gets_its_signature_back_or_else_the_stand_in(ask, server):
    call = {"functionCall": {"name": "now", "args": {}}}
    result = {"functionResponse": {"name": "now", "response": {"output": "noon"}}}
    turns = [
        {"role": "user", "parts": [{"text": "Time?"}]},
        {"role": "model", "parts": [call | {"thoughtSignature": "c2ln"}, call]},
        {"role": "user", "parts": [result, result]},
    ]
    answers = iter([error(400, "Corrupted thought signature."), "Noon."])
    server.answer = lambda seen: next(answers)
    assert ask("gemini", conversation(json.dumps(turns))).text == "Noon."
    signatures = [
        [part.get("thoughtSignature") for part in seen.body["contents"][1]["parts"]]
        for seen in server.seen
    ]
    assert signatures == [["c2ln", None], ["skip_thought_signature_validator", None]]


def test_an_open_schema_is_completed_for_a_server_that_refuses_it(ask, server):
    server.answer = lambda seen: error(400, "Invalid schema: object schema missing properties.")
    with pytest.raises(ProviderError, match="missing properties"):
        ask("chat", tools=({"name": "f", "parameters": {"type": "object"}},))
    assert [seen.body["tools"][0]["function"]["parameters"] for seen in server.seen] == [
        {"type": "object"},
        {"type": "object", "properties": {}},
    ]


@every_api
def test_a_key_that_is_echoed_in_a_call_is_masked(api, ask, server):
    server.answer = lambda seen: sdk_reply(api, [(KEY, {KEY: [{"in": f"a {KEY}"}], "n": 1})])
    ((name, arguments),) = pairs(ask(api))
    assert KEY not in json.dumps([name, arguments]) and arguments["n"] == 1


def test_arguments_that_could_not_be_stored_are_made_safe(ask, server):
    deep = '{"a": ' * 400 + "1" + "}" * 400
    server.answer = lambda seen: sdk_reply("chat", [("now", deep), ("now", '{"a": "\\ud800"}')])
    (_, nested), (_, surrogate) = pairs(ask("chat"))
    assert isinstance(nested, str) and surrogate["a"].encode()


def test_tools_count_in_the_cache_and_in_the_budget():
    model = Model(label="m", source="provider", name="m")
    requests = [Request(QUESTION, tools=tools) for tools in ((), TOOLS[:1], TOOLS)]
    assert len({cache_key(model, request) for request in requests}) == 3
    assert request_size(requests[2]) > request_size(requests[0]) + len(json.dumps(TOOLS))
