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

measure() {
    local name=$1 seed=$2
    [[ -e $out/$name-$seed/results.json ]] ||
        "$dispatchbench" run "${contenders[@]}" --seed "$seed" --out "$out/$name-$seed" "${@:3}" >/dev/null 2>&1
    "$dispatchbench" report "$out/$name-$seed" --format csv --baseline objc4-951 --out "$out/$name-$seed" >/dev/null
}

# summarize NAME VALUE LOW HIGH, where the last three are columns. The baseline's ratio to itself is left out.
summarize() {
    awk -F, -v title="$1, $2" -v value="$2" -v lower="$3" -v upper="$4" '
        FNR == 1 { for (field = 1; field <= NF; field++) at[$field] = field; next }
        value != "ratio" || $at["strategy"] != "objc4-951" {
            key[NR] = $at["metric"] " " $at["strategy"] " " $at["params"]
            low[NR] = $at[lower]; high[NR] = $at[upper]
            logs[key[NR]] += log($at[value]); seeds[key[NR]]++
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
    measure replay "$seed" replay --metric whole_run,start,warm_lookup,warm_send --workload autogsdoc --sweep prelinked=false
done
for name in hit replay; do
    summarize "$name" ratio ratio_low ratio_high
    summarize "$name" median low high
done
