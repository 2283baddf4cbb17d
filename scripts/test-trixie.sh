#!/usr/bin/env bash
# test-trixie.sh [VITEST-ARGUMENT...]   Runs the Linux desktop suites on Debian 13: GNOME 48, Plasma 6.3, GTK 4.18 and Qt 6.8.
#
# It needs root and debootstrap. The first run installs about 2.5 GB into ~/.cache/deskhand-dev/trixie. What it mounts
# there is in a namespace of its own, and goes when it ends.
set -euo pipefail
cd "$(dirname "$0")/.."
project=$(pwd -P)
root=$HOME/.cache/deskhand-dev/trixie

if [ "$(id -u)" != 0 ] || ! command -v debootstrap >/dev/null; then
  echo "test-trixie.sh: this needs root, and debootstrap" >&2
  exit 1
fi

inside() {
  unshare --mount bash -ec '
    root=$1 project=$2
    shift 2
    for folder in /dev /proc /sys /tmp "$project" "$(realpath "$project/node_modules")"; do
      mkdir -p "$root$folder"
      mount --rbind "$folder" "$root$folder"
    done
    exec chroot "$root" env -C "$project" "$@"' - "$root" "$project" "$@"
}

# The marker is also what keeps the packages from starting their services.
if [ ! -f "$root/usr/sbin/policy-rc.d" ]; then
  mkdir -p "$root"
  unshare --mount debootstrap --variant=minbase trixie "$root" >/dev/null
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
fi
inside bash scripts/setup.sh trixie

[ $# -gt 0 ] || set -- test/drivers/{linux/wayland/gnome,linux/wayland/kde,linux/traps,contract}.test.ts \
  --testNamePattern '^(?!Android|iOS|macOS|Web)'
inside env PATH="$project/node_modules/.bin:$PATH" FIXTURE_QT=6 vitest run "$@"
