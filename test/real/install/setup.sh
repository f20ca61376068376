#!/usr/bin/env bash
# The shells that completion is written for, systemd's checker of unit files, and `script` for a terminal.
source "$(dirname "$0")/lib.sh"

debian zsh fish systemd bsdutils
