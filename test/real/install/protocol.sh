#!/usr/bin/env bash
source "$(dirname "$0")/lib.sh"

from_npm protocol @modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/conformance@0.1.16
from_conda grpcurl grpcurl=1.9.3
