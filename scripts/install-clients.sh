#!/usr/bin/env bash
# Installs the real Gemini CLI and Codex, which the tests drive, and prints the folder of their commands.
# They are kept in the user's cache folder: at 500 MB they should not be fetched again for each clone.
set -euo pipefail

gemini=0.72.0 codex=0.177.4
home=$HOME/.cache/deskhand-dev/clients-$gemini-$codex

install() {
  echo "Installing Gemini CLI $gemini and Codex $codex from npm into $home (once)"
  npm install --prefix "$home" --ignore-scripts --no-audit --no-fund --loglevel=error \
    "@google/gemini-cli@$gemini" "@openai/codex@$codex"
  touch "$home/installed"
}

mkdir -p "$home"
(
  flock 9
  [ -e "$home/installed" ] || install >&2
) 9>"$home/lock"
echo "$home/node_modules/.bin"
