#!/bin/sh
# Makes the bundled `textedit` workload: GNUstep's TextEdit starts and opens a file on a virtual display.
# Usage: scripts/record-textedit.sh [OUT]
# Needs a build in build/ (or $DISPATCHBENCH), and Debian's textedit.app, xvfb, xauth and x11-utils.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
program=${DISPATCHBENCH:-$root/build/dispatchbench}
out=${1:-$root/workloads/textedit.json.gz}

for tool in "$program" TextEdit xvfb-run xwininfo; do
    if ! command -v "$tool" >/dev/null; then
        echo "record-textedit: $tool is missing; build first, and install textedit.app xvfb xauth x11-utils" >&2
        exit 2
    fi
done

if [ -z "${RECORD_TEXTEDIT_DISPLAY:-}" ]; then
    RECORD_TEXTEDIT_DISPLAY=yes exec xvfb-run --auto-servernum --server-args='-screen 0 1280x1024x24 -noreset' "$0" "$@"
fi

# A fresh GNUstep home, so that nobody's preferences or services shape the recording.
scratch=$(mktemp -d)
recorder=
trap '[ -z "$recorder" ] || { kill "$recorder" || true; wait; }; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cat >"$scratch/GNUstep.conf" <<CONF
$(grep '^GNUSTEP_' /etc/GNUstep/GNUstep.conf)
GNUSTEP_USER_CONFIG_FILE=
GNUSTEP_USER_DEFAULTS_DIR=$scratch/Defaults
GNUSTEP_USER_DIR_LIBRARY=$scratch/Library
CONF
chmod 600 "$scratch/GNUstep.conf"
cp "$root/LICENSE" "$scratch/sample.txt"

GNUSTEP_CONFIG_FILE=$scratch/GNUstep.conf TMPDIR=$scratch LC_ALL=C.UTF-8 \
    "$program" record --name textedit --out "$scratch/textedit.json.gz" -- TextEdit -GSFilePath "$scratch/sample.txt" &
recorder=$!

waited=0
until xwininfo -root -tree | grep -q 'sample\.txt'; do
    waited=$((waited + 1))
    if [ "$waited" -gt 30 ]; then
        echo "record-textedit: TextEdit did not open the file within 30 seconds" >&2
        exit 1
    fi
    sleep 1
done
sleep 3 # for layout and drawing to finish

# TextEdit runs until it is stopped, so its exit status says nothing.
kill "$recorder"
wait "$recorder" || true
recorder=
mv "$scratch/textedit.json.gz" "$out"
