"""OpenCode 2. Its terminals share a background service, which outlives them."""

import json

from ..model.steps import Call, pause
from .opencode import OpenCode


class OpenCode2(OpenCode):
    name = "opencode2"
    package, version = "@opencode/cli", "2.2.5"
    pattern = "@opencode/cli-linux-*/bin/opencode"
    mode_key = "BTab"

    def ready(self, session):
        return "· standin" in session.screen() and self.idle(session)  # until it has a model, it ignores Enter

    def delegate(self, prompt):
        return Call("subagent", {"description": "A scripted job", "prompt": prompt, "agent": "general"})

    def shell(self, command):
        return Call("shell", {"command": command})

    def mcp(self, server, tool, arguments, tries=60):
        """The client does not wait for its servers to start, so an early call is made again."""

        def again(request):
            if tries > 1 and f"Unknown tool '{server}." in request.new_text:
                return [pause(0.5), self.mcp(server, tool, arguments, tries - 1)]
            return None

        function = f"tools[{json.dumps(server)}][{json.dumps(tool)}]"
        return [Call("execute", {"code": f"return await {function}({json.dumps(arguments)})"}), again]
