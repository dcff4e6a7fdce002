"""One tool call, as each provider and framework records it."""

import json

ARGUMENTS = {"query": "refunds", "limit": 5}
CALL = {"name": "search", "arguments": ARGUMENTS}
READABLE = 'search(limit=5, query="refunds")'


def openai_call(arguments=ARGUMENTS, name="search", id="call_7Qx"):
    """A call as OpenAI's chat API spells it."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": id, "type": "function", "function": function}


def anthropic_call(arguments=ARGUMENTS, name="search"):
    """A call as Anthropic spells it."""
    return {"type": "tool_use", "id": "toolu_9Zk", "name": name, "input": arguments}


def replies(words):
    """Each provider's reply that makes `CALL`, with these words beside it unless they are empty."""

    def said(**part):
        return [part] if words else []

    message = {"role": "assistant", "content": words or None, "tool_calls": [openai_call()]}
    item = {"type": "function_call", "call_id": "call_1", **openai_call()["function"]}
    text_item = said(type="message", role="assistant", content=said(type="output_text", text=words))
    gemini = [*said(text=words), {"functionCall": {"name": "search", "args": ARGUMENTS}}]
    bedrock = [
        *said(text=words),
        {"toolUse": {"toolUseId": "t1", "name": "search", "input": ARGUMENTS}},
    ]
    blocks = [*said(type="text", text=words), anthropic_call()]
    langchain = {
        "type": "ai",
        "content": words,
        "additional_kwargs": {"tool_calls": [openai_call()]},
        "tool_calls": [{"name": "search", "args": ARGUMENTS, "id": "c1", "type": "tool_call"}],
        "invalid_tool_calls": [],
    }
    return {
        "chat": {"model": "x", "choices": [{"message": message}], "usage": {"total_tokens": 9}},
        "message": message,
        "message without a role": {"content": words, "tool_calls": [CALL]},
        "script": {"answer": words, "tool_calls": [CALL]},
        "function_call": {"role": "assistant", "content": words, "function_call": CALL},
        "responses": {"object": "response", "output": [{"type": "reasoning"}, *text_item, item]},
        "responses items": [*text_item, item],
        "anthropic": {"role": "assistant", "content": blocks, "stop_reason": "tool_use"},
        "anthropic blocks": blocks,
        "gemini": {"candidates": [{"content": {"role": "model", "parts": gemini}}]},
        "gemini parts": gemini,
        "ollama": {
            "message": {"role": "assistant", "content": words, "tool_calls": [{"function": CALL}]},
            "done_reason": "stop",
        },
        "bedrock": {
            "output": {"message": {"role": "assistant", "content": bedrock}},
            "stopReason": "tool_use",
        },
        "langchain": langchain,
        "langchain dumpd": {
            "lc": 1,
            "type": "constructor",
            "id": ["AIMessage"],
            "kwargs": langchain,
        },
        "langchain to dict": {"type": "ai", "data": langchain},
        "agent": [
            {"role": "user", "content": "Refunds?"},
            {"role": "assistant", "content": [anthropic_call()]},
            {"role": "user", "content": [{"type": "tool_result", "content": "30 days"}]},
            {"role": "assistant", "content": words},
        ],
        "tags": f"{words}\n<tool_call>\n{json.dumps(CALL)}\n</tool_call>",
    }


def two_assistants(size=12, expected=True):
    """Rows in which `zebra` is recorded as OpenAI spells it, and `quokka` as Anthropic does.

    `quokka` says a few words first, and gives its limit as a text.
    """
    rows = []
    for number in range(size):
        arguments = {"query": f"<b>order {number}</b>", "limit": 5}
        as_text = dict(sorted(arguments.items())) | {"limit": "5"}
        blocks = [{"type": "text", "text": "One moment."}, anthropic_call(as_text)]
        row = {
            "id": f"c{number}",
            "input": f"Where is order {number}?",
            "output_zebra": "",
            "tool_calls_zebra": [openai_call(arguments)],
            "output_quokka": {"role": "assistant", "content": blocks},
        }
        if expected:
            row["expected"] = {"name": "search", "arguments": arguments}
        rows.append(row)
    return rows
