#!/bin/sh
# Runs a lab in a Linux bundle on an emulated processor of 2008, the oldest that Ladera supports.
# Usage: packaging/old-processor.sh BUNDLE
set -eu
"$(dirname "$0")/apt-install.sh" qemu-user
bundle=$(realpath "$1")
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# PyInstaller's launcher would restart itself to set these, and so leave the emulator.
env -i LD_LIBRARY_PATH="$bundle/_internal" _PYI_ARCHIVE_FILE="$bundle/ladera" \
    _PYI_PARENT_PROCESS_LEVEL=-1 qemu-x86_64 -cpu Nehalem -strace -D "$out/calls" \
    "$bundle/ladera" run paper-filter --out "$out" --figures png >/dev/null
grep -q kernels/x86-64/ "$out/calls"
echo "Without AVX: ok"
