// VALXOS Messenger's plugin for OpenCode 1 and 2, written by `valxos-messenger install`.
//
// It decides nothing. It tells the hook program where each session is in its turn, gives the model
// whatever that answers, and starts a turn when a courier rings on its socket. The installer appends bridge.js.

const HOOK = ["the installer puts the hook's command here"]
const TOOL_HOOK = ["the same, behind a script that skips it while nothing is due"]
const EDIT_HOOKS = { before: ["and here"], after: ["those for edits"] }
const EDIT_TOOLS = new Set(["write", "edit", "multiedit", "patch", "apply_patch"])
const OUR_TOOLS = "valxos_messenger_"
const SESSION_ARGUMENT = "_valxos_session"
// What a session waits for after each of these.
const DIALOG_EVENTS = {
  "permission.asked": "permission", "permission.replied": null,
  "question.asked": "question", "question.replied": null, "question.rejected": null,
  "form.created": "question", "form.replied": null, "form.cancelled": null,
}

/**
 * What both versions share. `parentOf(id)` names a sub-agent's parent session, and
 * `startTurn(id, line, context)` starts a turn in which the user sees the line and the model both.
 * `show(text)` is for the user alone.
 */
function office(directory, { parentOf, startTurn, show = () => {} }) {
  const socket = socketFor(directory)
  const roots = new Map()
  const started = new Set()
  const running = new Set()
  const halted = new Set() // by Esc or an error; a tool that was cut short still reports afterwards
  const dialogs = new Map() // for each session that waits for its user: what at, the one on screen first
  let lastCall = Promise.resolve()

  // One at a time, or a stop could be recorded after the prompt that follows it.
  const tell = (event, id, fields) => (lastCall = lastCall.then(() => runHook(socket, {
    session_id: id, hook_event_name: event, cwd: directory, ...fields, // idle-shared.sh wants the id first
  }, event === "tool" ? TOOL_HOOK : HOOK)).then((answer) => (answer.systemMessage && show(answer.systemMessage), answer)))

  async function rootOf(id) {
    if (!roots.has(id)) {
      const parent = await parentOf(id).catch(() => undefined)
      roots.set(id, parent ? await rootOf(parent) : id)
    }
    return roots.get(id)
  }

  function markRunning(id) {
    running.add(id)
    halted.delete(id)
  }

  async function interrupted(id) {
    if (!running.delete(id)) return
    halted.add(id)
    dialogs.delete(id)
    await tell("interrupt", id)
  }

  async function begin(id, line, context) {
    markRunning(id)
    try {
      await startTurn(id, line, context)
    } catch (error) {
      await interrupted(id)
      throw error
    }
  }

  const stopListening = listen(socket, async ({ session, text }) => {
    const { context } = await tell("prompt", session, { prompt: text })
    if (context) await begin(session, text, context)
  })

  return {
    rootOf,
    interrupted,
    close: stopListening,
    async prompted(id, model) {
      if ((await rootOf(id)) !== id) return ""
      markRunning(id)
      const greeting = started.has(id) ? {} : await tell("start", id)
      started.add(id)
      return [greeting.context, (await tell("prompt", id, { model })).context].filter(Boolean).join("\n")
    },
    async usedTool(id) {
      if ((await rootOf(id)) !== id || halted.has(id)) return ""
      markRunning(id)
      return (await tell("tool", id)).context
    },
    /** Gives what the model must be told. Before an edit, that is the reason for refusing it. */
    async aroundEdit(event, tool, id, input) {
      if (!EDIT_TOOLS.has(tool)) return ""
      const payload = { hook_event_name: event, session_id: await rootOf(id), cwd: directory, tool_input: input }
      return (await runHook(socket, payload, EDIT_HOOKS[event], directory)).context
    },
    async stopped(id) {
      if (!running.delete(id)) return
      const { context } = await tell("stop", id)
      if (context) await begin(id, "VALXOS Messenger: mail waits.", context).catch(() => {})
    },
    /** For any event: those that open or close a dialog are passed on. A sub-agent's is its parent's. */
    async heard(type, fields) {
      if (!(type in DIALOG_EVENTS)) return
      const { sessionID, permission, action } = fields.form ?? fields
      if (!sessionID) return
      const id = await rootOf(sessionID)
      const [open, waits_for] = [dialogs.get(id) ?? [], DIALOG_EVENTS[type]]
      dialogs.set(id, waits_for ? [...open, { waits_for, tool_name: permission ?? action }] : open.slice(1))
      await tell("dialog", id, dialogs.get(id)[0])
    },
    compacted: (id) => started.delete(id),
    deleted: (id) => roots.get(id) === id && tell("end", id),
  }
}

async function version1({ client, directory }) {
  const ours = { metadata: { valxos: true } }
  const mail = office(directory, {
    parentOf: async (id) => (await client.session.get({ path: { id } })).data.parentID,
    show: (message) => void client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {}),
    async startTurn(id, line, context) {
      // A prompt that names no agent would turn a Plan session into a Build one.
      const { data } = await client.session.messages({ path: { id }, throwOnError: true })
      const { agent, model, variant = model?.variant } = data.findLast(({ info }) => info.role === "user").info
      const parts = [{ type: "text", text: line, ...ours }, { type: "text", text: context, synthetic: true }]
      await client.session.promptAsync({ path: { id }, body: { agent, model, variant, parts }, throwOnError: true })
    },
  })
  return {
    dispose: async () => mail.close(),
    async event({ event: { type, properties } }) {
      mail.heard(type, properties)
      if (type === "session.idle") await mail.stopped(properties.sessionID)
      const recovers = properties.error?.name === "ContextOverflowError" // by compacting
      if (type === "session.error" && !recovers) await mail.interrupted(properties.sessionID)
      if (type === "session.compacted") mail.compacted(properties.sessionID)
      if (type === "session.deleted") await mail.deleted(properties.info.id)
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      if (parts.some((part) => part.metadata?.valxos)) return
      const text = await mail.prompted(sessionID, message.model?.modelID)
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}v`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = await mail.rootOf(sessionID)
    },
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (tool.startsWith(OUR_TOOLS)) args[SESSION_ARGUMENT] = await mail.rootOf(sessionID)
      const refusal = await mail.aroundEdit("before", tool, sessionID, args)
      if (refusal) throw new Error(refusal)
    },
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (!result) return
      const caution = await mail.aroundEdit("after", tool, sessionID, args)
      const text = [caution, await mail.usedTool(sessionID)].filter(Boolean).join("\n")
      if (text && result.content) result.content.push({ type: "text", text })
      else if (text) result.output += `\n\n${text}`
    },
  }
}

async function version2(ctx) {
  if (!ctx.session?.hook) return // version 1 calls this too, with a context that can do none of it
  const mail = office(ctx.location.directory, {
    parentOf: async (sessionID) => (await ctx.session.get({ sessionID })).parentID,
    startTurn: (sessionID, line, context) =>
      ctx.session.synthetic({ sessionID, text: `${line}\n${context}`, description: line }),
  })
  // As a message of its own, because a tool's result may go to a script and never to the model.
  const attach = (sessionID, text) => text && ctx.session.synthetic({ sessionID, text, resume: false }).catch(() => {})
  await ctx.session.hook("prompt", async ({ sessionID }) => attach(sessionID, await mail.prompted(sessionID)))
  await ctx.tool.hook("execute.after", async ({ tool, sessionID, input }) => {
    await attach(sessionID, await mail.aroundEdit("after", tool, sessionID, input))
    await attach(sessionID, await mail.usedTool(sessionID))
  })
  await ctx.tool.hook("execute.before", async (call) => {
    const refusal = await mail.aroundEdit("before", call.tool, call.sessionID, call.input)
    if (refusal) throw new Error(refusal)
    if (!call.tool.startsWith(OUR_TOOLS)) return
    call.input = { ...call.input, [SESSION_ARGUMENT]: await mail.rootOf(call.sessionID) }
  })
  const reactions = {
    "session.execution.succeeded": mail.stopped,
    "session.execution.failed": mail.interrupted,
    "session.execution.interrupted": mail.interrupted,
    "session.compaction.ended": mail.compacted,
    "session.deleted": mail.deleted,
  }
  const subscription = new AbortController()
  const follow = async () => {
    const events = ctx.event.subscribe({ signal: subscription.signal })
    for await (const { type, data } of events) {
      mail.heard(type, data)
      reactions[type]?.(data.sessionID)
    }
  }
  follow().catch(() => {})
  return () => {
    subscription.abort()
    mail.close()
  }
}

export default { id: "valxos-messenger", server: version1, setup: version2 }
