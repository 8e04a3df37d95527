// Connects OpenCode to `git pmem hook`, and does nothing where git-pmem is not installed.
// `git pmem uninstall opencode` removes it. It is one statement, so that a formatter can skip it.
// prettier-ignore
export async function GitPmem({ client, directory }) {
  const { execFile } = await import('node:child_process')

  // The user's copy and the project's may both be loaded.
  const served = (globalThis[Symbol.for('git-pmem')] ??= new WeakSet())
  if (served.has(client)) return {}
  served.add(client)

  const parents = new Map()
  const starts = new Map()
  const turns = new Map()

  async function identity(id) {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } })).data?.parentID)
    return parents.get(id) ? { session_id: parents.get(id), agent_id: id } : { session_id: id }
  }

  // Whatever goes wrong, the turn goes on without memory.
  async function ask(id, event, fields) {
    try {
      const payload = JSON.stringify({ ...(await identity(id)), cwd: directory, hook_event_name: event, ...fields })
      const output = await new Promise(resolve => {
        const limits = { timeout: 10_000, windowsHide: true }
        const child = execFile('git', ['pmem', 'hook', '--host', 'opencode'], limits, (_error, text) => resolve(text))
        child.stdin.on('error', () => {}).end(payload)
      })
      const { reason, hookSpecificOutput: specific } = JSON.parse(output)
      if (specific?.permissionDecision === 'ask') return '' // a plugin cannot ask
      return reason ?? specific.additionalContext ?? specific.permissionDecisionReason
    } catch {
      return ''
    }
  }

  function startText(id) {
    if (!starts.has(id)) starts.set(id, ask(id, 'SessionStart'))
    return starts.get(id)
  }

  // The extra step keeps the turn's agent, so a reminder cannot lift the limits of plan mode.
  async function endTurn(id) {
    const turn = turns.get(id)
    if (!turns.delete(id)) return
    const text = await ask(id, 'Stop', { last_assistant_message: turn.reply })
    if (!text || turns.has(id)) return
    const body = { ...turn.settings, parts: [{ type: 'text', text, synthetic: true }] }
    await client.session.promptAsync({ path: { id }, body })
  }

  return {
    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      const text = sessionID && (await startText(sessionID))
      if (text) system.push(text)
    },

    // Synthetic parts are the host's own, such as the text of an attached file.
    'chat.message': async ({ sessionID, variant }, { message, parts }) => {
      turns.set(sessionID, { settings: { agent: message.agent, model: message.model, variant } })
      const typed = parts.filter(part => part.type === 'text' && !part.synthetic)
      if (!typed.length) return
      await startText(sessionID)
      const text = await ask(sessionID, 'UserPromptSubmit', { prompt: typed.map(part => part.text).join('\n') })
      const id = `${parts.at(-1).id}pmem` // parts are sorted by id
      if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true })
    },

    'tool.execute.before': async ({ sessionID, tool }, { args }) => {
      const mayBeRefused = parents.get(sessionID) || /edit|write|patch/.test(tool)
      const reason = mayBeRefused && (await ask(sessionID, 'PreToolUse', { tool_name: tool, tool_input: args }))
      if (reason) throw new Error(reason)
    },

    // An MCP tool's result has `content` where the others have `output`.
    'tool.execute.after': async ({ sessionID, tool, args }, result) => {
      if (!result) return
      const text = await ask(sessionID, 'PostToolUse', {
        tool_name: tool,
        tool_input: args,
        tool_response: { output: result.output, exit_code: result.metadata?.exit, is_error: result.isError },
      })
      if (text && Array.isArray(result.content)) result.content.push({ type: 'text', text })
      else if (text) result.output += `\n\n${text}`
    },

    'experimental.text.complete': async ({ sessionID }, { text }) => {
      if (turns.has(sessionID)) turns.get(sessionID).reply = text
    },

    // A subagent shares its parent's start text, so its compaction must not rebuild that.
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (type === 'session.compacted' && !parents.get(id)) starts.set(id, ask(id, 'SessionStart', { source: 'compact' }))
      if (type === 'session.error') turns.delete(id) // a turn that the user stopped stays stopped
      if (type === 'session.idle') await endTurn(id).catch(() => {})
    },
  }
}
