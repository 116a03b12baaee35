#!/usr/bin/env bash
# Measures how often a 95% interval covers what other seeds give: the geometric mean of a case's medians over
# eight seeds, and of its ratios to objc4-951. See docs/run.md. Runs that are already in DIR are kept.
set -euo pipefail

if (($# != 1)) || [[ $1 == -* ]]; then
    echo "Usage: measure-coverage.sh DIR" >&2
    exit 2
fi
out=$1
dispatchbench=${DISPATCHBENCH:-$(dirname "$0")/../build/dispatchbench}
contenders=(--allocator system --strategy "tuned,objc4-951,objc4-951-arm64,merged,row-displacement")

# shellcheck disable=SC2016 # these are jq's variables
as_ratios='
    (.cases | INDEX(.[] | select(.strategy == "objc4-951"); [.metric, .params] | tojson)) as $base
    | .cases |= map(select(.strategy != "objc4-951")
        | .samples = ([.samples, $base[[.metric, .params] | tojson].samples] | transpose | map(.[0] / .[1])))'

# The intervals are the report's own. A ratio's is that of its values in each round.
intervals() {
    "$dispatchbench" report "$2" --format csv --out "$out/$1" >/dev/null
}

measure() {
    local name=$1 seed=$2
    [[ -e $out/$name-$seed/results.json ]] ||
        "$dispatchbench" run "${contenders[@]}" --seed "$seed" --out "$out/$name-$seed" "${@:3}" >/dev/null 2>&1
    jq "$as_ratios" "$out/$name-$seed/results.json" >"$out/ratios.json"
    intervals "$name-times-$seed" "$out/$name-$seed"
    intervals "$name-ratios-$seed" "$out/ratios.json"
}

summarize() {
    awk -F, -v title="$1" '
        FNR == 1 { for (field = 1; field <= NF; field++) at[$field] = field; next }
        {
            key[NR] = $at["metric"] " " $at["strategy"] " " $at["params"]
            low[NR] = $at["low"]; high[NR] = $at["high"]
            logs[key[NR]] += log($at["median"]); seeds[key[NR]]++
        }
        END {
            for (row in key) {
                mean = exp(logs[key[row]] / seeds[key[row]])
                covered += low[row] <= mean && mean <= high[row]; rows++
            }
            printf "%s: %d of %d intervals cover (%.1f%%)\n", title, covered, rows, 100 * covered / rows
        }' "$out/$1"-?/results.csv
}

mkdir -p "$out"
for seed in 1 2 3 4 5 6 7 8; do
    measure hit "$seed" --metric hit --sweep working_set=2,4,8,16,32,64,128,256 --sweep order=shuffled
    measure replay "$seed" --metric whole_run,start,warm_lookup,warm_send --workload autogsdoc --sweep prelinked=false
done
for part in {hit,replay}-{times,ratios}; do
    summarize "$part"
done
