// Connects OpenCode 1 and 2 to `git pmem hook`, and does nothing where git-pmem is not installed.
// `git pmem uninstall opencode` removes it. It is one statement, so that a formatter can skip it.
// prettier-ignore
export default (() => {
  // What both versions share. `parentOf` finds the session that started a subagent's.
  async function connect(directory, parentOf) {
    const { execFile } = await import('node:child_process')
    const parents = new Map()
    const starts = new Map()

    async function identity(id) {
      if (!parents.has(id)) parents.set(id, await parentOf(id))
      return parents.get(id) ? { session_id: parents.get(id), agent_id: id } : { session_id: id }
    }

    // Whatever goes wrong, the turn goes on without memory.
    async function send(id, event, fields) {
      try {
        const payload = JSON.stringify({ ...(await identity(id)), cwd: directory, hook_event_name: event, ...fields })
        const output = await new Promise(resolve => {
          // Version 2 runs plugins in the home folder, where git would miss the repository's alias.
          const options = { cwd: directory, timeout: 10_000, windowsHide: true }
          const child = execFile('git', ['pmem', 'hook', '--host', 'opencode'], options, (_error, text) => resolve(text))
          child.stdin.on('error', () => {}).end(payload)
        })
        const { reason, hookSpecificOutput: specific } = JSON.parse(output)
        return { text: reason ?? specific.additionalContext ?? specific.permissionDecisionReason, decision: specific?.permissionDecision }
      } catch {
        return {}
      }
    }

    async function textFor(id, event, fields) {
      return (await send(id, event, fields)).text
    }

    function startText(id) {
      if (!starts.has(id)) starts.set(id, textFor(id, 'SessionStart'))
      return starts.get(id)
    }

    // A subagent shares its parent's start text, so its compaction must not rebuild that.
    function startAnew(id) {
      if (!parents.get(id)) starts.set(id, textFor(id, 'SessionStart', { source: 'compact' }))
    }

    async function throwIfRefused(id, tool, input) {
      if (!parents.get(id) && /^(read|grep|glob|list|todoread|todowrite)$/.test(tool)) return
      const { decision, text } = await send(id, 'PreToolUse', { tool_name: tool, tool_input: input })
      if (decision === 'deny') throw new Error(text)
    }

    return { send, textFor, startText, startAnew, throwIfRefused }
  }

  async function version1({ client, directory }) {
    // The user's copy and the project's may both be loaded.
    const served = (globalThis[Symbol.for('git-pmem')] ??= new WeakSet())
    if (served.has(client)) return {}
    served.add(client)

    const memory = await connect(directory, async id => (await client.session.get({ path: { id } })).data?.parentID)
    const turns = new Map()

    // The extra step keeps the turn's agent, so a reminder cannot lift the limits of plan mode.
    async function endTurn(id) {
      const turn = turns.get(id)
      if (!turns.delete(id)) return
      const text = await memory.textFor(id, 'Stop', { last_assistant_message: turn.reply })
      if (!text || turns.has(id)) return
      const body = { ...turn.settings, parts: [{ type: 'text', text, synthetic: true }] }
      await client.session.promptAsync({ path: { id }, body })
    }

    return {
      'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
        const text = sessionID && (await memory.startText(sessionID))
        if (text) system.push(text)
      },

      // Synthetic parts are the host's own, such as the text of an attached file.
      'chat.message': async ({ sessionID, variant }, { message, parts }) => {
        turns.set(sessionID, { settings: { agent: message.agent, model: message.model, variant } })
        const typed = parts.filter(part => part.type === 'text' && !part.synthetic)
        if (!typed.length) return
        await memory.startText(sessionID)
        const text = await memory.textFor(sessionID, 'UserPromptSubmit', { prompt: typed.map(part => part.text).join('\n') })
        const id = `${parts.at(-1).id}pmem` // parts are sorted by id
        if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true })
      },

      'tool.execute.before': ({ sessionID, tool }, { args }) => memory.throwIfRefused(sessionID, tool, args),

      // An MCP tool's result has `content` where the others have `output`.
      'tool.execute.after': async ({ sessionID, tool, args }, result) => {
        if (!result) return
        const text = await memory.textFor(sessionID, 'PostToolUse', {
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

      event: async ({ event: { type, properties } }) => {
        const id = properties?.sessionID
        if (type === 'session.compacted') memory.startAnew(id)
        if (type === 'session.error') turns.delete(id) // a turn that the user stopped stays stopped
        if (type === 'session.idle') await endTurn(id).catch(() => {})
      },
    }
  }

  async function version2({ location, session, tool, permission, event }) {
    const memory = await connect(location.directory, async sessionID => (await session.get({ sessionID })).parentID)
    const ourTool = 'pmem_project_memory'
    const compacted = new Set()
    const replies = new Map()

    // It would offer an MCP tool only inside scripts, where the rules' name for it means nothing.
    await tool.transform(tools => {
      tools.update(ourTool, found => (found.options = { ...found.options, codemode: false }))
    })

    await session.hook('compaction', ({ sessionID }) => void compacted.add(sessionID))

    await session.hook('context', async ({ sessionID, system }) => {
      if (compacted.delete(sessionID)) memory.startAnew(sessionID)
      const text = await memory.startText(sessionID)
      if (text) system.push({ type: 'text', text })
    })

    await session.hook('prompt', async ({ sessionID, prompt, delivery }) => {
      replies.set(sessionID, '')
      if (compacted.delete(sessionID)) memory.startAnew(sessionID)
      await memory.startText(sessionID)
      const text = await memory.textFor(sessionID, 'UserPromptSubmit', { prompt: prompt.text })
      if (text) await session.synthetic({ sessionID, text, delivery, resume: false }).catch(() => {})
    })

    await tool.hook('execute.before', call => memory.throwIfRefused(call.sessionID, call.tool, call.input))

    await permission.hook('evaluate', async request => {
      if (request.action !== ourTool || request.effect !== 'allow') return
      const { decision, text } = await memory.send(request.sessionID, 'PreToolUse', { tool_name: ourTool, tool_input: request.metadata?.input })
      if (decision) Object.assign(request, { effect: decision, message: text })
    })

    await tool.hook('execute.after', async call => {
      const content = call.result?.content ?? []
      const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content
      const text = await memory.textFor(call.sessionID, 'PostToolUse', {
        tool_name: call.tool,
        tool_input: call.input,
        tool_response: { output: parts.map(part => part.text).join('\n'), exit_code: call.result?.metadata?.exit, error: call.error?.message },
      })
      if (text && call.error) call.error.message += `\n\n${text}`
      else if (text) call.result = { ...call.result, content: [...parts, { type: 'text', text }] }
    })

    // This does not run after a turn that the user stopped.
    await session.hook('experimental.idle', async ({ sessionID }) => {
      const reply = replies.get(sessionID)
      if (!replies.delete(sessionID)) return
      const text = await memory.textFor(sessionID, 'Stop', { last_assistant_message: reply })
      if (text) await session.synthetic({ sessionID, text }).catch(() => {})
    })

    const unloading = new AbortController()
    async function keepReplies() {
      for await (const { type, data } of event.subscribe({ signal: unloading.signal })) {
        if (type === 'session.text.ended' && replies.has(data.sessionID)) replies.set(data.sessionID, data.text)
      }
    }
    keepReplies().catch(() => {})
    return () => unloading.abort()
  }

  return { id: 'git-pmem', server: version1, setup: version2 }
})();
