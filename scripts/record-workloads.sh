#!/bin/sh
# Makes the bundled recordings, from Debian's packages.
# Usage: scripts/record-workloads.sh [textedit|autogsdoc|gnumail|steptalk]...    (default: all four)
# Needs a build in build/ (or $DISPATCHBENCH), and the packages that docs/record.md lists.
# The files go into workloads/ (or $OUT).
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
program=${DISPATCHBENCH:-$root/build/dispatchbench}
out=${OUT:-$root/workloads}
headers=/usr/include/GNUstep/Foundation

fail() {
    echo "record-workloads: $1" >&2
    exit "$2"
}

need() {
    for tool; do
        command -v "$tool" >/dev/null || fail "$tool is missing; see docs/record.md" 2
    done
}

# Becomes the recorder, so call it in a subshell.
record() {
    need "$1"
    cd "$scratch"
    GNUSTEP_CONFIG_FILE=$scratch/GNUstep.conf HOME=$scratch TMPDIR=$scratch LC_ALL=C.UTF-8 TZ=UTC \
        exec "$program" record --name "$name" --out "$name.json.gz" -- "$@"
}

# Records an application until a window whose title matches $1 has been drawn.
record_until_window() {
    title=$1
    shift
    record "$@" &
    recorder=$!
    waited=0
    until xwininfo -root -tree | grep -q "$title"; do
        waited=$((waited + 1))
        [ "$waited" -le 30 ] || fail "$1 did not open its window within 30 seconds" 1
        sleep 1
    done
    sleep 3 # for layout and drawing to finish

    # It runs until it is stopped, so its exit status says nothing. GNUMail outlives a TERM.
    kill -USR1 "$recorder"
    wait "$recorder" || true
    recorder=
}

record_textedit() {
    cp "$root/LICENSE" "$scratch/sample.txt"
    record_until_window 'sample\.txt' TextEdit -GSFilePath "$scratch/sample.txt"
}

record_autogsdoc() {
    [ -d "$headers" ] || fail "$headers is missing; see docs/record.md" 2
    for class in Array Data Date Dictionary Set Value; do
        # autogsdoc cannot parse a class that this macro comes before.
        sed '/^GS_EXPORT_CLASS/d' "$headers/NS$class.h" >"$scratch/NS$class.h"
    done
    (cd "$scratch" && record autogsdoc -Project Sample NS*.h)
}

# With no account, it has no server to ask.
record_gnumail() {
    record_until_window '"Window": ("GNUMail"' GNUMail
}

record_steptalk() {
    cp "$root/scripts/record-workloads.st" "$scratch/work.st"
    (record stexec work.st)
}

[ $# -gt 0 ] || set -- textedit autogsdoc gnumail steptalk
need "$program" xvfb-run xwininfo
if [ -z "${RECORD_WORKLOADS_DISPLAY:-}" ]; then
    RECORD_WORKLOADS_DISPLAY=yes exec xvfb-run --auto-servernum --server-args='-screen 0 1280x1024x24 -noreset' "$0" "$@"
fi

folder=$(mktemp -d)
recorder=
trap '[ -z "$recorder" ] || { kill -USR1 "$recorder" || true; wait; }; rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT TERM
for name; do
    # A fresh GNUstep home, so that nobody's preferences or services shape the recording.
    scratch=$(mktemp -d "$folder/XXXXXX")
    cat >"$scratch/GNUstep.conf" <<CONF
$(grep '^GNUSTEP_' /etc/GNUstep/GNUstep.conf)
GNUSTEP_USER_CONFIG_FILE=
GNUSTEP_USER_DEFAULTS_DIR=$scratch/Defaults
GNUSTEP_USER_DIR_LIBRARY=$scratch/Library
CONF
    chmod 600 "$scratch/GNUstep.conf"
    case $name in
    textedit) record_textedit ;;
    autogsdoc) record_autogsdoc ;;
    gnumail) record_gnumail ;;
    steptalk) record_steptalk ;;
    *) fail "unknown workload '$name'" 2 ;;
    esac
    mv "$scratch/$name.json.gz" "$out/"
done
