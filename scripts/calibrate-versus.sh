#!/usr/bin/env bash
# Measures how well `dispatchbench versus` does; docs/compare.md has the figures. It needs jq. WRAPPER may name a
# program that runs each trial, such as a lock.
set -euo pipefail

if (($# < 1 || $# > 2)) || [[ ! $1 =~ ^(small|busy|all)$ || ! ${2:-1} =~ ^[1-9][0-9]*$ ]]; then
    cat >&2 <<END
Usage: calibrate-versus.sh small|busy|all [TRIALS]
  small  a slowdown of 2%, and none, at a threshold of 1% (20 trials of each)
  busy   the same beside a busy process
  all    every suite with no change, at a threshold of 5% (1 trial)
END
    exit 2
fi
scripts=$(dirname "$0")
dispatchbench=${DISPATCHBENCH:-$scripts/../build/dispatchbench}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# trial SERIES ARGUMENT...: adds a comparison and its seconds to the series. Each trial has its own seed.
trial() {
    local series=$1
    shift
    # shellcheck disable=SC2016 # the inner shell expands them, so that waiting for WRAPPER is not timed
    ${WRAPPER:+"$WRAPPER"} bash -c '
        if [[ $1 == busy ]]; then
            sha256sum /dev/zero &
            trap "kill $!" EXIT
        fi
        TIMEFORMAT=%R
        time "${@:2}" 2>"$0"' "$work/log" "$kind" "$dispatchbench" versus "$@" --seed "$number" --json \
        >"$work/trial" 2>"$work/seconds" || true
    [[ -s $work/trial ]] || { cat "$work/log" >&2 && exit 1; }
    jq -c --argjson seconds "$(head -1 "$work/seconds")" '.seconds = $seconds' "$work/trial" >>"$work/$series"
    tail -1 "$work/$series" | jq -r --arg series "$series" '"\($series): \(.totals | with_entries(select(.value > 0))) in \(.seconds) s"' >&2
}

kind=$1
if [[ $kind == all ]]; then
    cp "$scripts/../examples/plugin.c" "$work/old.c"
    cp "$scripts/../examples/plugin.c" "$work/new.c"
    for ((number = 1; number <= ${2:-1}; number++)); do
        trial all "$work/old.c" "$work/new.c"
    done
    jq -r '(.cases | length) as $all |
        "\($all - .totals.inconclusive) of \($all) cases got a verdict in \(.seconds) s; " +
            "\(.totals.slower + .totals.faster) were called slower or faster.",
        ([.cases[] | select(.verdict == "inconclusive") | "\(.suite) \(.metric)"] | group_by(.)[] |
            "  inconclusive: \(length) of \(.[0])")' "$work/all"
    exit
fi

for side in old=0 same=0 slowed=2; do
    { echo "#define SLOWDOWN ${side#*=}" && cat "$scripts/calibration-plugin.c"; } >"$work/${side%=*}.c"
done
for ((number = 1; number <= ${2:-20}; number++)); do
    for series in slowed same; do
        trial "$series" "$work/old.c" "$work/$series.c" replay --metric warm_lookup,warm_send --workload textedit \
            --threshold 1
    done
done
for series in slowed same; do
    jq -rs --arg series "$series" '
        def median: sort | .[length / 2 | floor];
        "\($series): \(map(select(.regressions > 0)) | length) of \(length) trials failed the gate; " +
            "median \(map(.seconds) | median) s, longest \(map(.seconds) | max) s",
        ([.[].cases[]] | group_by(.metric)[] |
            "  \(.[0].metric): median change \((map(.ratio) | median) * 1000 - 1000 | round / 10)%; " +
                (group_by(.verdict) | map("\(length) \(.[0].verdict)") | join(", ")))' "$work/$series"
done
