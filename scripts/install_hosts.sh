#!/usr/bin/env bash
# Installs the pinned agent hosts into the folder given, for `make test-hosts`.
set -euo pipefail
mkdir -p "$1"
cd "$1"
test -e package.json || echo '{"private": true}' >package.json

# DeepSeek Harness does not start with newer Cordis packages, and npm cannot resolve its peers.
dsh_parts=(anonymous-user-id atomic-write bash-local code-runtime compaction fs invariants
    output-retention sandbox scope session-telemetry session-title-llm shell spill
    subagent-in-process-driver timeout workflow)
dsh_parts=("${dsh_parts[@]/#/@deepseek-ai/dsh-}")

npm install --save-exact --legacy-peer-deps --no-audit --no-fund --loglevel=error \
    node@24 @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
    @qwen-code/qwen-code@0.24.4 opencode-ai@1.19.5 @github/copilot@1.0.102 \
    @deepseek-ai/dsh@0.1.0-rc.8 "${dsh_parts[@]/%/@0.1.0-rc.8}" @deepseek-ai/cordis@4.0.1 \
    @deepseek-ai/cordis-plugin-{hmr@1.0.16,group@1.0.1,timer@1.1.3,include@1.0.6,loader@1.0.2}

# Both versions of OpenCode call their command `opencode`, so the second has a folder of its own.
mkdir -p opencode-2
cd opencode-2
test -e package.json || echo '{"private": true}' >package.json
npm install --save-exact --no-audit --no-fund --loglevel=error @opencode/cli@2.2.5
