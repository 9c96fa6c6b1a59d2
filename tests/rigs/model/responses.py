"""OpenAI Responses, as Codex speaks it."""

import json

from .request import Request, split

ENDPOINTS = ("/responses",)


def read(body, headers):
    side_job = body.get("text", {}).get("format")  # a title is asked for as JSON, with the tools on offer
    conversation, thread = headers.get("session-id"), headers.get("thread-id")
    return Request(
        body,
        system=body.get("instructions"),
        **split(body["input"], _is_answer),
        tools=[] if side_job else [tool.get("name", tool["type"]) for tool in body.get("tools", [])],
        conversation=conversation,
        agent=None if thread == conversation else thread,
    )


def write(reply, body, path):
    step = reply.step
    if reply.calls:
        item = {"type": "function_call", "call_id": reply.id, "name": step.tool}
        item["arguments"] = json.dumps(step.arguments)
        if step.namespace:
            item["namespace"] = step.namespace
    else:
        item = {"type": "message", "role": "assistant", "id": f"msg_{reply.id}"}
        item["content"] = [{"type": "output_text", "text": step.text}]
    response = {"id": f"resp_{reply.id}"}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def _is_answer(item):
    return item.get("role") == "assistant" or item.get("type") == "function_call"
