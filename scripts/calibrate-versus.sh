#!/usr/bin/env bash
# Measures how often `dispatchbench compare` cries wolf, and how often it catches a real slowdown of about 20%.
# See docs/compare.md. Runs that are already in DIR are kept, so it can be resumed.
set -euo pipefail

if (($# < 1 || $# > 2)) || [[ $1 == -* || ! ${2:-20} =~ ^[1-9][0-9]*$ ]]; then
    echo "Usage: calibrate-compare.sh DIR [TRIALS]" >&2
    exit 2
fi
out=$1 trials=${2:-20}
scripts=$(dirname "$0")
dispatchbench=${DISPATCHBENCH:-$scripts/../build/dispatchbench}

measure() {
    local name=$1 repeat_percent=$2
    [[ -e $out/$name.json ]] && return
    echo "Measuring $name" >&2
    REPEAT_PERCENT=$repeat_percent "$dispatchbench" run replay --allocator system \
        --strategy tuned,floor,empty-call,gcc-libobjc --plugin "$scripts/calibration-plugin.c" \
        --out "$out/$name" >"$out/log" 2>&1 || { cat "$out/log" >&2 && exit 1; }
    mv "$out/$name/results.json" "$out/$name.json"
    rm -r "${out:?}/$name"
}

compare() {
    "$dispatchbench" compare "$out/$1.json" "$out/$2.json" --json || (($? == 1))
}

mkdir -p "$out"
measure plain-0 0
for ((trial = 1; trial <= trials; trial++)); do
    measure "slowed-$trial" "${REPEAT_PERCENT:-50}"
    measure "plain-$trial" 0
done

for ((trial = 1; trial <= trials; trial++)); do
    compare "plain-$((trial - 1))" "plain-$trial"
done | jq -rs '"False alarms: \(map(select(.regressions > 0)) | length) of \(length)"'

for ((trial = 1; trial <= trials; trial++)); do
    compare "plain-$((trial - 1))" "slowed-$trial"
done | jq -rs '
    def slower: .verdict == "slower";
    "Caught: \(map(select(any(.cases[]; .strategy == "planted" and slower))) | length) of \(length)",
    "Another strategy blamed: \(map(select(any(.cases[]; .strategy != "planted" and slower))) | length) of \(length)",
    ([.[].cases[] | select(.strategy == "planted" and .unit == "ns" and .params == {})] | group_by(.metric)[] |
        (map(.new / .old) | sort | .[length / 2 | floor]) as $median |
        "  \(.[0].metric): median change \($median * 100 - 100 | round)%, called slower \(map(select(slower)) | length) times")'
