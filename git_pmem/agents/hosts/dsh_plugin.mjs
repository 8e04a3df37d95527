// Connects DeepSeek Harness to `git pmem hook`. `git pmem uninstall dsh` removes it.
import { execFile, execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'

export const name = 'pmem'
export const inject = ['systemPrompt']

const COMMAND = ['git', ['pmem', 'hook', '--host', 'dsh']]
const LIMITS = { timeout: 10_000, encoding: 'utf8' }
// What `/memory` runs: commands that end by themselves, and need no terminal.
const SUBCOMMANDS = 'status summary read search recall write correct promote forget undo log diff restore audit stale check compact doctor'.split(' ')

function payload(agent, event, fields) {
  const { id, cwd, parentSession, origin } = agent.session.header
  const identity = origin === 'subagent' ? { session_id: parentSession, agent_id: id } : { session_id: id }
  return JSON.stringify({ ...identity, cwd, hook_event_name: event, ...fields })
}

// Whatever goes wrong, the turn goes on without memory.
function answerIn(output) {
  try {
    const { reason, hookSpecificOutput: specific } = JSON.parse(output)
    return reason ?? specific.additionalContext
  } catch {
    return ''
  }
}

function verdictIn(output) {
  try {
    const { permissionDecision: kind, permissionDecisionReason: reason } = JSON.parse(output).hookSpecificOutput
    return { kind, reason }
  } catch {
    return {}
  }
}

function ask(agent, event, fields, read = answerIn) {
  return new Promise(resolve => {
    const child = execFile(...COMMAND, LIMITS, (_error, output) => resolve(read(output)))
    child.stdin.on('error', () => {}).end(payload(agent, event, fields))
  }).catch(() => '')
}

// A prompt variable cannot wait, so this one call blocks, at the start and after a compaction.
function askForStart(agent, source) {
  try {
    return answerIn(execFileSync(...COMMAND, { ...LIMITS, stdio: 'pipe', input: payload(agent, 'SessionStart', { source }) }))
  } catch {
    return ''
  }
}

function runSubcommand({ agent, rawInput, signal }) {
  const words = [...rawInput.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word)
  const [subcommand = 'status', ...rest] = words
  if (!SUBCOMMANDS.includes(subcommand)) {
    return { kind: 'error', text: `Use /memory with one of: ${SUBCOMMANDS.join(', ')}. Add -h to see its options.` }
  }
  return new Promise(resolve => {
    const { id, cwd } = agent.session.header
    const options = { cwd, signal, env: { ...process.env, PMEM_SESSION: id } }
    const child = execFile('git', ['pmem', subcommand, ...rest], options, (error, output, remarks) => {
      resolve({ kind: error ? 'error' : 'success', text: (output + remarks).trim() || (error?.message ?? 'Nothing to show.') })
    })
    child.stdin.on('error', () => {}).end()
  })
}

function textOf(blocks = []) {
  return blocks.map(block => block.text ?? '').join('\n')
}

function message(text) {
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'plugin:pmem' } }
}

export function apply(context) {
  const starts = new WeakMap()
  const compacted = new WeakSet()
  context.on('session/event', (session, event) => {
    if (event.type === 'compaction/summary') compacted.add(session)
  })
  // Through a variable, since `{{` in a section's own text is an error.
  context.systemPrompt.variable('pmem', ({ agent }) => {
    if (agent && compacted.delete(agent.session)) starts.set(agent, askForStart(agent, 'compact') || starts.get(agent))
    if (agent && !starts.has(agent)) starts.set(agent, askForStart(agent))
    return starts.get(agent) ?? ''
  })
  context.systemPrompt.section({ name: 'pmem', order: 50, text: '{{pmem}}' })

  // Not in `inject` above, since a profile without commands must still get the memory.
  context.inject(['commands'], ({ commands }) => {
    commands.register({
      name: 'memory',
      description: 'Show, search or change the project memory',
      input: { hint: '[status | search WORDS | read ID | write ID "SENTENCE" | undo | …]' },
      handler: runSubcommand,
    })
  })

  context.on('agent/pre-step', async ({ agent, messages }, proceed) => {
    const step = await proceed()
    const prompt = textOf(messages.filter(each => each.source.kind === 'user').flatMap(each => each.content))
    const text = step.kind === 'enter' && prompt && (await ask(agent, 'UserPromptSubmit', { prompt }))
    return text ? { ...step, messages: [...step.messages, message(text)] } : step
  })

  context.on('tools/pre-execute', async (call, proceed) => {
    const isSubagent = call.agent?.session.header.origin === 'subagent'
    if (!isSubagent && !/edit|write|bash|pwsh|shell|project_memory/.test(call.name)) return proceed()
    const verdict = await ask(call.agent, 'PreToolUse', { tool_name: call.name, tool_input: call.arguments }, verdictIn)
    if (verdict.kind === 'deny') return verdict
    const others = await proceed() // a question must not lift another plugin's refusal
    return verdict.kind === 'ask' && others.kind === 'allow' ? verdict : others
  })

  context.on('tools/post-execute', async (call, result, proceed) => {
    const outcome = await proceed()
    const text = await ask(call.agent, 'PostToolUse', {
      tool_name: call.name,
      tool_input: call.arguments,
      tool_response: { is_error: result.isError, output: textOf(result.content).slice(-8000) },
    })
    return text ? { ...outcome, additionalContexts: [...(outcome.additionalContexts ?? []), message(text)] } : outcome
  })

  context.on('agent/turn-stopping', async ({ agent }) => {
    const text = await ask(agent, 'Stop')
    if (text) agent.steer(message(text))
  })
}
