#!/bin/sh
# Tests a Linux bundle as a lab would use it: a read-only copy under an awkward name, away from
# the checkout, with no Python on the path, run twice at once, with an empty home and with none.
# Usage: packaging/self-test.sh BUNDLE SCREENSHOT
set -eu
bundle=$1 screenshot=$2
here=$(dirname "$0")

if [ -z "${LADERA_XVFB:-}" ]; then
    "$here/apt-install.sh" xvfb xauth fonts-dejavu-core
    LADERA_XVFB=1 exec xvfb-run --auto-servernum --server-args="-screen 0 1600x900x24 -noreset" "$0" "$@"
fi

room=$(mktemp -d)
trap 'chmod -R u+w "$room"; rm -rf "$room"' EXIT
folder="$room/Año José/Práctica 1"
mkdir -p "$folder" "$room/home"
cp -R "$bundle" "$folder/Ladera"
cp "$XAUTHORITY" "$room/Xauthority"
chmod -R a+rX,a-w "$room/Año José"
chmod a+rx "$room" "$room/Xauthority"
chmod a+rwx "$room/home"

# Permissions do not bind root.
unprivileged=
[ "$(id -u)" -ne 0 ] || unprivileged="setpriv --reuid=65534 --regid=65534 --clear-groups"

ladera() (
    home=$1
    shift
    cd "$folder"
    # shellcheck disable=SC2086
    timeout 600 $unprivileged env -i PATH=/nonexistent HOME="$home" LANG=C.UTF-8 \
        DISPLAY="$DISPLAY" XAUTHORITY="$room/Xauthority" "$folder/Ladera/ladera" "$@"
)

ladera "$folder" self-test >"$room/second.log" 2>&1 &
second=$!
status=0
ladera "$room/home" self-test --screenshot "$room/home/window.png" || status=1
wait "$second" || { status=1; echo "With an unwritable home:"; cat "$room/second.log"; }
[ ! -f "$room/home/window.png" ] || cp "$room/home/window.png" "$screenshot"
exit "$status"
