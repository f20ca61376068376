#!/usr/bin/env bash
# The oldest Node that rig supports, for the default tests, whichever one the machine has.
source "$(dirname "$0")/lib.sh"

from_conda node20 'nodejs>=20.19,<21'
