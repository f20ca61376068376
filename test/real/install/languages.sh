#!/usr/bin/env bash
# The language servers of the code tools' scenario.
source "$(dirname "$0")/lib.sh"

from_npm pyright pyright@1.1.414
from_conda go gopls=0.20.0 go-nocgo=1.26.3
from_conda jdtls jdtls=1.57.0
debian clangd-16 rust-web-analyzer rust-web-src
