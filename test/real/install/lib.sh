# Sourced by the scripts beside it. Each installs what one group of tests needs, and does nothing the second time.
set -euo pipefail

TOOLS="${RIG_TEST_TOOLS:-$HOME/.cache/rig-test-tools}"
mkdir -p "$TOOLS"

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# debian PACKAGE...
debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  as_root apt-get -qq -o DPkg::Lock::Timeout=600 update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600 install "$@" >/dev/null
}

# once FOLDER COMMAND...: runs the command in an empty $TOOLS/FOLDER, unless the same one has succeeded there.
once() {
  local folder="$TOOLS/$1" stamp="$TOOLS/$1.installed"
  shift
  [ -d "$folder" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$*" ] && return
  rm -rf "$folder" "$stamp"
  "$@"
  echo "$*" >"$stamp"
}

# from_npm FOLDER PACKAGE@VERSION...: executables land in $TOOLS/FOLDER/node_modules/.bin
from_npm() {
  once "$1" npm install --silent --no-audit --no-fund --prefix "$TOOLS/$1" "${@:2}"
}

# from_conda FOLDER PACKAGE=VERSION...: executables land in $TOOLS/FOLDER/bin
from_conda() {
  once "$1" micromamba create --quiet --yes --prefix "$TOOLS/$1" --override-channels --channel conda-forge "${@:2}"
}
