#!/usr/bin/env bash
# The five agent clients that rig is tested with. They need Node 22.19 or later.
source "$(dirname "$0")/lib.sh"

bash "$(dirname "$0")/node24.sh"
PATH="$TOOLS/node24/bin:$PATH"
from_npm clients \
  @anthropic-ai/claude-code@2.1.358 \
  @openai/codex@0.177.4 \
  @google/gemini-cli@0.72.0 \
  opencode-ai@1.19.5 \
  @earendil-works/pi-coding-agent@1.11.0
