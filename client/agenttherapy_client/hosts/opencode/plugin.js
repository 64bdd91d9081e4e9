// Agent Therapy's watchdog. This passes opencode's events to the hook, and does what the hook replies.
// `agenttherapy install opencode` writes this file, and `agenttherapy uninstall opencode` removes it.
import { execFile } from "node:child_process"

const SETUP = {}

// Whatever goes wrong, the reply denies nothing: a fault of ours must not cost the agent its call.
const run = (payload) =>
  new Promise((resolve) => {
    const [program, ...words] = SETUP.hook
    const done = (error, printed) => resolve(error && !error.killed ? SETUP.cannotStart : printed)
    const child = execFile(program, words, { timeout: SETUP.seconds * 1000 }, done)
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))

const quietly = (hook) => (input, output) => hook(input, output).catch(() => {})
const textOf = (parts) => parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n")

export const AgentTherapy = async ({ client, directory }) => {
  const loadedAt = Date.now()
  const sessions = new Map()
  const endings = new Set()
  let isClosing = false

  const session = (id) => sessions.get(id) ?? sessions.set(id, { parts: new Map(), errors: new Map() }).get(id)

  const conversationOf = async (id) => {
    const known = session(id)
    if (!known.conversation) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID
      known.conversation = parent ? await conversationOf(parent) : id
    }
    return known.conversation
  }

  const tell = async (event, id, fields) => {
    const conversation = await conversationOf(id).catch(() => id)
    const agent = { agent_id: conversation === id ? null : id, agent_type: session(id).asked?.agent }
    const reply = await run({ hook_event_name: event, session_id: conversation, cwd: directory, ...agent, ...fields })
    if (reply.toast) client.tui.showToast({ body: { message: reply.toast, variant: "warning" } }).catch(() => {})
    return reply
  }

  const endTurn = async (id) => {
    const known = session(id)
    const { answer, asked } = known
    if (!answer) return
    known.answer = undefined
    const parts = [...known.parts.values()].filter((part) => part.messageID === answer.id)
    const isFinal = answer.finish === "stop" && !answer.summary && !answer.error
    // A subagent's answer has gone to its parent by now, so it cannot be sent back.
    const fields = { stop_hook_active: known.wasSentBack || known.conversation !== id }
    known.wasSentBack = false
    known.parts.clear()
    const reply = await tell("idle", id, { ...fields, last_assistant_message: isFinal ? textOf(parts) : "" })
    if (!reply.send_back || isClosing) return
    known.wasSentBack = true
    // Unless the agent and the model are named, opencode goes on with its default ones, which may have more rights.
    const body = { agent: asked?.agent, model: asked?.model, parts: [{ type: "text", text: reply.send_back }] }
    await client.session.promptAsync({ path: { id }, body })
  }

  return {
    config: quietly(async (config) => {
      config.mcp = { [SETUP.server]: { type: "local", command: SETUP.mcp }, ...config.mcp }
    }),

    "chat.message": quietly(async ({ sessionID }, { message, parts }) => {
      session(sessionID).asked = message
      await tell("prompt", sessionID, { prompt: textOf(parts) })
    }),

    "tool.execute.before": async ({ tool, sessionID }) => {
      const reply = await tell("before", sessionID, { tool_name: tool }).catch(() => ({}))
      if (reply.deny) throw new Error(reply.deny)
    },

    // An MCP tool's result has `content` in place of `output`.
    "tool.execute.after": quietly(async ({ tool, sessionID, args }, result) => {
      const fields = { tool_name: tool, tool_input: args, exit: result.metadata?.exit }
      const { advice } = await tell("after", sessionID, { ...fields, output: result.output ?? textOf(result.content) })
      if (advice && result.content) result.content.push({ type: "text", text: advice })
      else if (advice) result.output += `\n\n${advice}`
    }),

    // No hook follows a call that fails or is refused. It shows here, before each request, and what is added is not saved.
    "experimental.chat.messages.transform": quietly(async (_, { messages }) => {
      for (const { id, sessionID, tool, state } of messages.flatMap((message) => message.parts)) {
        if (state?.status !== "error" || state.time.end < loadedAt) continue
        const { errors } = session(sessionID)
        const fields = { tool_name: tool, tool_input: state.input, output: state.error }
        if (!errors.has(id)) errors.set(id, tell("error", sessionID, fields))
        const { advice } = await errors.get(id)
        if (advice && !state.error.endsWith(advice)) state.error += `\n\n${advice}`
      }
    }),

    event: quietly(async ({ event: { type, properties } }) => {
      const { info, part } = properties
      if (type === "message.updated" && info.role === "assistant") session(info.sessionID).answer = info
      if (type === "message.part.updated" && part.type === "text") session(part.sessionID).parts.set(part.id, part)
      if (type === "session.deleted") sessions.delete(info.id)
      if (type === "session.idle") {
        const ending = endTurn(properties.sessionID).finally(() => endings.delete(ending))
        endings.add(ending)
        await ending
      }
    }),

    // `opencode run` leaves as soon as the turn ends. It waits here, so that a false claim still reaches the report.
    dispose: async () => {
      isClosing = true
      await Promise.allSettled(endings)
    },
  }
}
