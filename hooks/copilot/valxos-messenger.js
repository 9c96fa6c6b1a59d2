// VALXOS Messenger's extension for Copilot CLI, written by `valxos-messenger install`.
//
// It decides nothing. It tells the hook program what command hooks are not told, and starts a turn when a courier
// rings on its socket. It registers no hook and no tool, so it needs no consent. The installer appends bridge.js.
import { joinSession } from "@github/copilot-sdk/extension"

const HOOK = ["the installer puts the hook's command here"]
const VARIABLES = { and: "those that the user gave to the MCP server" }

joinSession({}).then((session) => {
  Object.assign(process.env, VARIABLES)
  const socket = socketFor(session.sessionId)
  const readMode = async () => (await session.rpc.permissions.getMode()).mode
  let lastCall = Promise.resolve()
  let failed = false

  // One at a time, so that the newest mode is the one that stays.
  const tell = (event) => (lastCall = lastCall.then(async () => {
    const permission_mode = await readMode().catch(() => "unknown")
    await runHook(socket, { hook_event_name: event, session_id: session.sessionId, cwd: process.cwd(), permission_mode }, HOOK)
  }))

  const stopListening = listen(socket, async ({ text }) => {
    await tell("mode") // the prompt's hook cancels the ring, if it is no longer allowed
    await session.send({ prompt: text })
  })
  process.on("exit", stopListening).on("SIGTERM", () => process.exit())

  session.on(({ type, data, agentId }) => {
    if (agentId) return
    if (type === "session.permissions_changed") tell("mode")
    if (type === "session.error" || type === "user.message") failed = type === "session.error"
    if (type === "session.idle") tell(data.aborted ? "interrupt" : failed ? "failure" : "mode")
  })
  tell("mode")
})
