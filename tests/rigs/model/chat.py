"""OpenAI Chat Completions, as OpenCode speaks it."""

import json

from .request import Request, split

ENDPOINTS = ("/chat/completions",)


def read(body, headers):
    session, parent = headers.get("x-session-id"), headers.get("x-parent-session-id")
    return Request(
        body,
        system=None,  # it is the first message
        **split(body["messages"], lambda message: message["role"] == "assistant"),
        tools=[tool[tool["type"]]["name"] for tool in body.get("tools", [])],
        conversation=parent or session,
        agent=parent and session,
    )


def write(reply, body, path):
    step = reply.step
    if reply.calls:
        call = {"type": "function", "function": {"name": step.tool, "arguments": json.dumps(step.arguments)}}
        if isinstance(step.arguments, str):  # for a tool that takes free text
            call = {"type": "custom", "custom": {"name": step.tool, "input": step.arguments}}
        delta = {"tool_calls": [{"index": 0, "id": reply.id, **call}]}
    else:
        delta = {"content": step.text}
    head = {"id": f"chat_{reply.id}", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
    end = "tool_calls" if reply.calls else "stop"
    return [
        {**head, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": end}]},
        "[DONE]",
    ]
