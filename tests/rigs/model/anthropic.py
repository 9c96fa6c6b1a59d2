"""Anthropic Messages, as Claude Code speaks it."""

import json

from .request import Request, split

ENDPOINTS = ("/v1/messages",)


def read(body, headers):
    return Request(
        body,
        system=body.get("system"),
        **split(body["messages"], lambda message: message["role"] == "assistant"),
        tools=[tool["name"] for tool in body.get("tools", [])],
        conversation=headers.get("x-claude-code-session-id"),
        agent=headers.get("x-claude-code-agent-id"),
    )


def write(reply, body, path):
    step = reply.step
    if reply.calls:
        block = {"type": "tool_use", "id": reply.id, "name": step.tool, "input": step.arguments}
        start = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block = {"type": "text", "text": step.text}
        start, delta = {**block, "text": ""}, {"type": "text_delta", "text": step.text}
    end = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": 10, "output_tokens": 1}
    head = {"id": f"msg_{reply.id}", "type": "message", "role": "assistant", "model": body["model"]}
    if not body.get("stream"):
        return {**head, **end, "content": [block], "usage": usage}
    return [
        {"type": "message_start", "message": {**head, "content": [], "stop_reason": None, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]
