#!/bin/sh
# Builds the Windows bundle from Linux and tests it, under Wine. Arguments go to build.py.
# Needs uv and micromamba.
set -eu
cd "$(dirname "$0")/.."

if [ -z "${LADERA_XVFB:-}" ]; then
    packaging/apt-install.sh wine wine64 xvfb xauth fonts-dejavu-core \
        binutils-mingw-w64-x86-64
    LADERA_XVFB=1 exec xvfb-run --auto-servernum --server-args="-screen 0 1600x900x24 -noreset" \
        packaging/wine.sh "$@"
fi

work=$PWD/build/wine
python=$work/python
export WINEPREFIX="$work/prefix" WINEDEBUG=-all LC_ALL=C.UTF-8
# Wine's C library lacks functions that NumPy needs. Mono and Gecko would ask to be downloaded.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="
room=$(mktemp -d)
patience=1200
# wineserver ends only this prefix's processes.
trap 'wineserver -k || true; chmod -R u+w "$room"; rm -rf "$room"' EXIT

# Under Wine, Python starts only if its standard streams are pipes, and a pipe hides the status.
windows() (
    status=$(mktemp -p "$room")
    { : | timeout "$patience" wine "$@" 2>&1 && echo 0 >"$status" || echo $? >"$status"; } | cat
    exit "$(cat "$status")"
)

# Later Pythons make calls that Wine 8 does not implement.
[ -d "$python" ] || micromamba create -q -y -p "$python" --platform win-64 -c conda-forge python=3.11
uv export -q --locked --no-dev --group bundle -o "$work/requirements.txt"
uv pip sync -q --target "$python/Lib/site-packages" --python-version 3.11 \
    --python-platform x86_64-pc-windows-msvc "$work/requirements.txt"
windows winecfg -v win10
wineserver -w
# What Wine lacks goes where Windows has it, so the bundle is tested exactly as shipped.
system=$WINEPREFIX/drive_c/windows/system32
cp --remove-destination "$python/ucrtbase.dll" "$system"
x86_64-w64-mingw32-ld --shared --entry 0 packaging/bcryptprimitives.def \
    -o "$system/bcryptprimitives.dll"

WINEPATH="Z:$python/Library/bin" windows "$python/python.exe" packaging/build.py "$@"

folder="$room/Año José/Práctica 1"
mkdir -p "$folder"
cp -R dist/windows/Ladera "$folder"
chmod -R a-w "$folder"
screenshot=Z:$PWD/dist/windows/self-test.png
cd "$folder"
patience=400
# Both at once. `start` gives the windowed one no standard streams, as Explorer would.
windows start /wait 'Ladera\Ladera.exe' self-test --screenshot "${screenshot%.png}-windowed.png" &
windowed=$!
windows Ladera/ladera-cli.exe self-test --screenshot "$screenshot"
wait "$windowed" || { echo "Ladera.exe failed its self-test."; exit 1; }
LADERA_CPU=x86-64 windows Ladera/ladera-cli.exe run paper-network >/dev/null
