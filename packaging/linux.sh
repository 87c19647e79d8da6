#!/bin/sh
# Builds the Linux bundle and tests it. Arguments go to build.py.
set -eu
cd "$(dirname "$0")/.."

# PyInstaller loads Qt to inspect it, and copies the X11 libraries from this system.
packaging/apt-install.sh binutils libdbus-1-3 libegl1 libfontconfig1 libgl1 libx11-xcb1 \
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 \
    libxcb-shape0 libxcb-shm0 libxcb-sync1 libxcb-xfixes0 libxcb-xkb1 libxkbcommon-x11-0 \
    libglib2.0-bin
uv run --locked --isolated --no-dev --group bundle packaging/build.py "$@"
packaging/self-test.sh dist/linux/Ladera dist/linux/self-test.png
[ "$(uname -m)" != x86_64 ] || packaging/old-processor.sh dist/linux/Ladera
