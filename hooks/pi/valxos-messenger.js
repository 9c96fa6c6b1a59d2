// VALXOS Messenger's extension for pi, written by `valxos-messenger install`.
//
// It decides nothing. It tells the hook program where the session is in its turn, gives the model
// whatever that answers, and starts a turn when a courier rings on its socket. The installer appends bridge.js.

const HOOK = ["the installer puts the hook's command here"]
const TOOL_HOOK = ["the same, behind a script that skips it while nothing is due"]
const EDIT_HOOKS = { before: ["and here"], after: ["those for edits"] }
const GUICHET = ["the MCP server's command"]
const GUICHET_TIMEOUT_SECONDS = 0
const STATUS = ["and the one that prints the status"]
const STATUS_EVERY_MS = 5_000
const NAME = "valxos_messenger"
const TOO_OLD = "VALXOS Messenger is off: it needs pi 1.10 or later, which needs Node 22.19."
const EDIT_TOOLS = new Set(["write", "edit"])

const message = (content, display = false) => ({ customType: "mail", content, display })
const entriesWith = (event, content) => [...event.entries, { type: "custom_message", ...message(content) }]

export default function (pi) {
  if (!/^pi(-rpc)?$/.test(process.title)) return // a program that embeds pi may hold many sessions, and gets no chair
  if (!pi.registerMcpServer) return void pi.on("session_start", (_, ctx) => ctx.ui.notify(TOO_OLD, "warning"))
  const untold = [] // what the model has yet to be given
  let socket, stopListening, clock, ring
  let forgot = false // what it was given has been summed up, or left on another branch
  let closed = false // pi then refuses every use of `ctx`
  let lastCall = Promise.resolve()

  /** One at a time, or a stop could be recorded after the prompt that follows it. */
  function tell(event, ctx, fields, command = HOOK, folder) {
    const session = { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, model: ctx.model?.id }
    const payload = { hook_event_name: event, ...session, attended: ctx.mode === "tui", ...fields }
    return (lastCall = lastCall.then(() => runHook(socket, payload, command, folder)))
  }

  function keep({ context, systemMessage }, ctx) {
    if (context) untold.push(context)
    if (systemMessage && !closed) ctx.ui.notify(systemMessage, "info")
  }

  async function greetIfForgotten(ctx) {
    if (forgot) keep(await tell("start", ctx, { source: "compact" }), ctx)
    forgot = false
  }

  /** Only when idle: pi would queue the ring otherwise, and Esc drops what is queued. */
  function wakeIfRung(ctx) {
    const hasTools = clock !== undefined // a Facteur can ring before the session has finished starting
    if (ring && hasTools && !closed && ctx.isIdle()) pi.sendMessage(message(ring, true), { triggerTurn: true })
  }

  async function drawStatus(ctx) {
    if (ctx.mode !== "tui") return
    const line = await run(STATUS, "").catch(() => "")
    if (!closed) ctx.ui.setStatus(NAME, line.trim() || undefined)
  }

  pi.on("session_start", async (_, ctx) => {
    const id = ctx.sessionManager.getSessionId()
    socket = socketFor(id)
    stopListening = listen(socket, ({ text }) => {
      ring = text
      wakeIfRung(ctx)
    })
    keep(await tell("start", ctx), ctx)
    const [command, ...args] = GUICHET
    const options = { env: { PI_SESSION_ID: id }, exposure: "direct", timeout: GUICHET_TIMEOUT_SECONDS }
    pi.registerMcpServer(NAME, { command, args, ...options })
    clock = setInterval(() => {
      wakeIfRung(ctx) // no event marks the end of everything that keeps pi busy
      drawStatus(ctx)
    }, STATUS_EVERY_MS).unref()
    drawStatus(ctx)
  })
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    closed = true
    clearInterval(clock)
    stopListening?.()
    if (reason === "quit") await tell("end", ctx) // after /new or /reload, the same process keeps its chair
  })
  for (const name of ["session_compact", "session_tree"]) pi.on(name, () => void (forgot = true))

  pi.on("before_agent_start", async (event, ctx) => {
    ring = undefined
    await greetIfForgotten(ctx)
    const answer = await tell("prompt", ctx, { prompt: event.prompt ?? event.message?.content, by: event.messageType })
    if (answer.decision === "block") {
      ctx.ui.notify(answer.reason, "warning")
      return ctx.abort()
    }
    keep(answer, ctx)
    if (untold.length) return { message: message(untold.splice(0).join("\n")) }
  })
  // Not at `tool_result`: that of a call inside a codemode script never reaches the model.
  pi.on("turn_end", async (event, ctx) => {
    if (!event.toolResults.length || event.outcome !== "completed" || ctx.signal?.aborted) return
    ring = undefined
    await greetIfForgotten(ctx)
    keep(await tell("tool", ctx, {}, TOOL_HOOK), ctx)
    if (untold.length) return { entries: entriesWith(event, untold.splice(0).join("\n")) }
  })
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.continue) return // another extension holds this stop
    const { context } = await tell(event.outcome === "completed" ? "stop" : "failure", ctx)
    if (!context) return
    ctx.ui.notify(context, "info") // as plain text: pi would draw a displayed message as Markdown
    return { entries: entriesWith(event, context), continue: true }
  })
  pi.on("agent_settled", async ({ aborted }, ctx) => {
    if (aborted) await tell("interrupt", ctx)
    else wakeIfRung(ctx)
  })

  function aroundEdit(moment, { toolName, input }, ctx) {
    if (!EDIT_TOOLS.has(toolName)) return {}
    return tell(moment, ctx, { tool_input: { path: input.path } }, EDIT_HOOKS[moment], ctx.cwd)
  }
  pi.on("tool_call", async (event, ctx) => {
    const { context } = await aroundEdit("before", event, ctx)
    if (context) return { block: true, reason: context }
  })
  pi.on("tool_result", async (event, ctx) => {
    if (!event.isError) keep(await aroundEdit("after", event, ctx), ctx)
  })

  pi.on("ui_prompt_start", ({ kind }, ctx) => void tell("dialog", ctx, { waits_for: kind }))
  pi.on("ui_prompt_end", (_, ctx) => void (closed || tell("dialog", ctx)))
}
