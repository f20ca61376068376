#!/usr/bin/env bash
source "$(dirname "$0")/../test/real/install/lib.sh"

from_npm relay-peers mcp-remote@0.18.3 supergateway@4.0.0
