#!/usr/bin/env bash
# setup.sh start|test|bench|package|trixie   Installs what that job needs and this machine lacks. Quiet when nothing is missing.
# It runs before node_modules exists, on Node 20 and on macOS's bash 3.2.
set -euo pipefail
cd "$(dirname "$0")/.."
job=$1

fail() {
  echo "setup: $*" >&2
  exit 1
}

install_debian_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "setup: this is not Debian or Ubuntu, so see to the equivalents of these yourself: $*" >&2
    return
  fi
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Installing these Debian packages: ${missing[*]}"
  if [ "$(id -u)" != 0 ]; then
    local by_hand="As root, run: apt-get install --no-install-recommends ${missing[*]}"
    { [ -t 0 ] && command -v sudo >/dev/null; } || fail "that needs sudo and a terminal to ask in. $by_hand"
    read -r -p "That needs sudo. Go ahead? [y/N] " answer
    [[ $answer == [yY]* ]] || fail "nothing was installed. $by_hand"
    as_root=(sudo)
  fi
  # One unreachable source fails the update, yet the others may hold all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

install_npm_packages() { # FOLDER
  local stamp=$1/node_modules/.installed-from
  # A linked node_modules belongs to another checkout, and npm ci would empty it.
  if [ -L "$1/node_modules" ] || cmp -s "$1/package-lock.json" "$stamp"; then return; fi
  echo "Installing the npm packages in $1/package-lock.json"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
  cp "$1/package-lock.json" "$stamp"
}

install_macos_tools() {
  local tools=$HOME/.cache/deskhand-dev/macos-tools
  if [ -d "$tools/bin" ] || ! command -v micromamba >/dev/null; then return; fi
  echo "Installing conda-forge's tools for signing the macOS helper into $tools"
  micromamba create -y -q -p "$tools" -c conda-forge sigtool cctools_osx-arm64 actionlint >/dev/null ||
    echo "setup: that failed, so there will be no .vsix for macOS." >&2
}

install_gtk() { # VERSION
  local folder=$HOME/.cache/deskhand-dev/gtk-$1
  if [ -x "$folder/bin/python" ] || ! command -v micromamba >/dev/null; then return; fi
  echo "Installing conda-forge's GTK $1 into $folder"
  micromamba create -y -q -p "$folder" -c conda-forge "gtk4=$1" pygobject >/dev/null ||
    echo "setup: that failed, so the suites on GTK $1 will be left out." >&2
}

install_packages_of_job() {
  # shellcheck disable=SC2046 # one package a word
  install_debian_packages $(awk -v job="$job" '$1 ~ "(^|,)" job "(,|:)" { sub(/#.*/, ""); $1 = ""; print }' scripts/debian-packages.txt)
}

# That system is given this one's Node and npm packages.
if [ "$job" = trixie ]; then
  install_packages_of_job
  exit
fi

node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' || fail "Node 20 or later is needed."

if [ "$(uname)" = Linux ]; then
  install_packages_of_job
elif [ "$job" = bench ]; then
  fail "the benchmark needs a Linux desktop."
fi

install_npm_packages .
export PATH=$PWD/node_modules/.bin:$PATH
hash -r
node -e 'process.exit(process.features.typescript ? 0 : 1)' ||
  fail "npm has no Node 24 for this kind of machine. Install Node 24 yourself, then try again."

case $(uname)-$job in
Linux-test) bash scripts/install-editor.sh >/dev/null && bash scripts/install-clients.sh >/dev/null && install_macos_tools && install_gtk 4.14 && install_gtk 4.22 ;;
Linux-package) install_macos_tools ;;
Linux-bench) install_npm_packages bench ;;
esac
