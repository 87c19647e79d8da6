#!/bin/sh
# Tests the Linux bundle in a new Debian root that has only what any desktop has. Run it as root.
# Usage: packaging/bare-debian.sh [SUITE [MIRROR]]
set -eu
cd "$(dirname "$0")/.."
suite=${1:-bookworm}
root=$PWD/build/debian-$suite

packaging/apt-install.sh debootstrap
if [ ! -f "$root/ready" ]; then
    # Xvfb stands in for the desktop's X server.
    desktop=xvfb,xauth,libgl1,libegl1,libfontconfig1,fonts-dejavu-core,libglib2.0-0,libdbus-1-3
    debootstrap --variant=minbase --include="$desktop" "$suite" "$root" ${2:+"$2"} >/dev/null
    touch "$root/ready"
fi
rm -rf "$root/opt/trial"
mkdir "$root/opt/trial"
cp -R dist/linux/Ladera packaging/self-test.sh packaging/apt-install.sh "$root/opt/trial"
# The mounts belong to this one command, and vanish with it.
# shellcheck disable=SC2016
unshare --mount --mount-proc="$root/proc" sh -ec '
    mount -t tmpfs shm "$0/dev/shm"
    chroot "$0" /opt/trial/self-test.sh /opt/trial/Ladera /opt/trial/window.png' "$root"
cp "$root/opt/trial/window.png" "dist/linux/self-test-$suite.png"
