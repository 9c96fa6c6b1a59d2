"""Google's generateContent, as Gemini CLI speaks it."""

from .request import Request, split

STREAM = ":streamGenerateContent"
ENDPOINTS = (STREAM, ":generateContent")


def read(body, headers):
    return Request(
        body,
        system=body.get("systemInstruction"),
        **split(body["contents"], lambda message: message.get("role") == "model"),
        tools=[f["name"] for tool in body.get("tools", []) for f in tool.get("functionDeclarations", [])],
    )


def write(reply, body, path):
    step = reply.step
    if reply.calls:
        part = {"functionCall": {"id": reply.id, "name": step.tool, "args": step.arguments}}
    else:
        part = {"text": step.text}
    answer = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }
    return [answer] if path.endswith(STREAM) else answer
