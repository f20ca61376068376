#!/usr/bin/env bash
# sshd from conda-forge, since Debian's package would set up a system service. The rest makes namespaces.
source "$(dirname "$0")/lib.sh"

debian openssh-client iproute2 util-linux bubblewrap
from_conda openssh openssh=10.5p1
