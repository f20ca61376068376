#!/usr/bin/env bash
# A newer Node than rig needs, for the default tests, the agent clients and the conformance suite.
source "$(dirname "$0")/lib.sh"

from_conda node24 nodejs=24
