#!/usr/bin/env bash
# Chromium for the page, and prlimit for a disk that fills up.
source "$(dirname "$0")/lib.sh"

debian chromium util-linux
