#!/usr/bin/env bash
# The two programs that rig asks about processes on macOS.
source "$(dirname "$0")/lib.sh"

debian lsof procps
