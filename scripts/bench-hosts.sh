#!/usr/bin/env bash
# Runs the suites on several machines over ssh and merges the results. See docs/machines.md.
# shellcheck disable=SC2317 # GNU parallel calls the functions that look unreachable
set -euo pipefail

usage() {
    cat <<'EOF'
Usage: bench-hosts.sh --host HOST [--host HOST...] --out DIR [OPTION...] [SUITE...] [-- RUN-OPTION...]

  --host HOST        an ssh destination; several may be joined with commas
  --out DIR          where results go; give the same one again to resume
  --share            share the suites out among the hosts (default: run all of them on each)
  --program PATH     dispatchbench on the hosts (default: the one on their PATH)
  --send FILE        copy a workload, trace or plug-in; name it in RUN-OPTION without its folder
  --ssh-config FILE  use this instead of ~/.ssh/config
EOF
}

refuse() {
    printf 'bench-hosts.sh: %s\n' "$*" >&2
    exit 2
}

# Quotes words for any POSIX shell.
quote() {
    local word
    for word; do printf "'%s' " "${word//\'/\'\\\'\'}"; done
}

# What a host runs for one suite: files arrive on standard input and the result leaves on standard output.
# ssh sends no signal when a connection drops, so a watcher writes a space each second and ends the run once it
# cannot. Otherwise the orphan would spoil the timings of the rerun.
read -r -d '' remote_script <<'EOF' || true
program=$1
shift
case $program in /*) ;; */*) program=$PWD/$program ;; esac
command -v "$program" >/dev/null || { echo "$program is not installed here; see --program" >&2; exit 127; }
folder=$(mktemp -d) && cd "$folder" || exit 126
trap 'rm -rf "$folder"' EXIT
tar -xf - || exit 126
"$program" run "$@" --out out >/dev/null 2>errors &
run=$!
(trap '' PIPE; while printf ' '; do sleep 1 >/dev/null; done; kill "$run") 2>/dev/null &
watcher=$!
wait "$run"
status=$?
{ kill "$watcher"; wait "$watcher"; } 2>/dev/null
[ "$status" -eq 0 ] || tail -n 5 errors >&2
cat out/results.json 2>/dev/null
exit "$status"
EOF

# Given an expanded pattern, says whether it matched.
found() {
    [[ -e $1 ]]
}

is_done() {
    local machine=$1 suite=$2
    if $share; then found "$parts"/*/"$suite.json"; else found "$parts/$machine/$suite.json"; fi
}

# A run with a failed case is still a finished part. An interrupted or cut one is not.
run_part() {
    local host=$1 machine=$2 suite=$3 status=0
    local received=$parts/$machine/$suite.received
    echo "running $suite"
    ssh "${ssh_options[@]}" -- "$host" "$(quote sh -c "$remote_script" sh "$program" "$suite" "${run_options[@]}")" \
        <"$parts/sent.tar" >"$received" 8>&- || status=$?
    if ((status <= 1)) && ! grep -q '"interrupted":true' "$received" &&
        "$dispatchbench" merge "$received" --machine "machine $machine" --out "$parts/$machine/$suite.json"; then
        rm "$received"
    else
        echo "$suite did not finish (status $status)"
        rm "$received"
        ((status < 126)) # from 126 up the host itself is at fault, so it is given nothing more
    fi
}

# One host's turn: it takes each suite that is not done. When sharing, it first passes over those that another
# host holds, then waits for each of them in case that host is lost.
run_host() {
    local host=$1 machine=$2 suite patience tried=' '
    mkdir -p "$parts/$machine"
    for patience in --nonblock --exclusive; do
        for suite in "${suites[@]}"; do
            [[ $tried == *" $suite "* ]] && continue
            {
                if { ! $share || flock "$patience" 8; } && ! is_done "$machine" "$suite"; then
                    tried+="$suite "
                    run_part "$host" "$machine" "$suite" || return 0
                fi
            } 8>"$parts/$suite.lock"
        done
    done
}

# A host keeps its number across reruns. Only a hash of its name is stored, as DIR may be published.
machine_number() {
    local hash
    hash=$(sha256sum <<<"$1")
    grep -qsxF "$hash" "$parts/hosts" || echo "$hash" >>"$parts/hosts"
    grep -nxF "$hash" "$parts/hosts" | cut -d: -f1
}

read_arguments() {
    local option more
    while (($#)); do
        option=$1
        shift
        case $option in
        --help | -h) usage && exit ;;
        --share) share=true ;;
        --) run_options=("$@") && break ;;
        --*=*) set -- "${option%%=*}" "${option#*=}" "$@" ;;
        --host | --out | --program | --send | --ssh-config)
            [[ ${1-} ]] || refuse "$option needs a value"
            case $option in
            --host) IFS=', ' read -ra more <<<"$1" && hosts+=("${more[@]}") ;;
            --out) out=$(realpath -m -- "$1") ;;
            --program) program=$1 ;;
            --send) sent+=("$1") ;;
            --ssh-config) ssh_options+=(-F "$1") ;;
            esac
            shift
            ;;
        -*) refuse "unknown option '$option'; options of 'dispatchbench run' go after --" ;;
        *)
            [[ " ${all_suites[*]} " == *" $option "* ]] || refuse "unknown suite '$option'; choose from ${all_suites[*]}"
            [[ " ${suites[*]} " == *" $option "* ]] || suites+=("$option")
            ;;
        esac
    done
    [[ ${hosts[0]-} && $out ]] || refuse "give --host and --out; see --help"
    [[ -z $(printf '%s\n' "${hosts[@]}" | sort | uniq -d) ]] || refuse "a host is named twice"
    ((${#suites[@]})) || suites=("${all_suites[@]}")
}

# Both this script and `report` keep a list of what they wrote, with checksums. $2 may stand in for the contents.
list_entry() {
    printf '"%s": "%s"\n' "${1#"$out"/}" "$(md5sum <"${2-$1}" | cut -c 1-32)"
}

# Hours of measuring must not end in a refusal, or in the loss of a file.
check_names() {
    local file names=("$out"/report.{html,md,pdf} "$out/results.csv" "$out"/google-benchmark{,-[0-9]*}.json) merged
    if $share; then merged=("$out/results.json"); else merged=("$out"/machine-[0-9]*.json); fi
    # Version 0.1.0 left settings and no list.
    [[ -e $parts/settings && ! -e $parts/written ]] || names+=("${merged[@]}")
    for file in "${names[@]}"; do
        [[ ! -f $file ]] || grep -qsF -- "$(list_entry "$file")" "$parts/written" "$out/.dispatchbench-report" ||
            refuse "$file is not ours or has been edited; move it away, or choose another --out"
    done
    if found "$parts"/* && [[ ! -e $parts/lock && ! -e $parts/settings ]]; then
        refuse "$parts is not ours; move it away, or choose another --out"
    fi
}

# Parts measured with other options or files must not be taken for this run's.
prepare_folder() {
    local file settings members=()
    for file in "${sent[@]}"; do
        [[ -f $file ]] || refuse "$file: no such file"
        members+=(-C "$(realpath -- "$(dirname -- "$file")")" "./$(basename -- "$file")")
    done
    check_names
    mkdir -p "$parts"
    exec 9>"$parts/lock"
    flock -n 9 || refuse "another run is using $out"
    settings=$({ quote "$share" "${run_options[@]}" && cat -- "${sent[@]}" /dev/null; } | sha256sum)
    if found "$parts"/*/*.json && [[ $(<"$parts/settings") != "$settings" ]]; then
        refuse "$out holds a run with other options or files; repeat those, or choose another --out"
    fi
    [[ -e $parts/settings ]] || touch "$parts/written"
    echo "$settings" >"$parts/settings"
    tar -chf "$parts/sent.tar" -T /dev/null "${members[@]}"
}

# The checksum is listed first, so that the file is known to be ours whenever this is cut short.
merge_into() {
    local file=$1
    shift
    "$dispatchbench" merge "$@" --out "$parts/merged"
    list_entry "$file" "$parts/merged" >>"$parts/written"
    rm "$parts/merged"
    "$dispatchbench" merge "$@" --out "$file"
}

# Sharing gives one result. Otherwise each machine has its own, and the report sets them side by side.
merge_and_report() {
    local folder results=()
    if $share; then
        results=("$out/results.json")
        merge_into "$out/results.json" "$parts"/*/*.json
    else
        for folder in "$parts"/*/; do
            found "$folder"*.json || continue
            results+=("$out/machine-$(basename "$folder").json")
            merge_into "${results[-1]}" "$folder"*.json
        done
    fi
    "$dispatchbench" report "${results[@]}" --out "$out"
    if grep -qE '"status":"(failed|wrong_answer)"' "${results[@]}"; then
        echo "Some cases failed; the report names them." >&2
        status=1
    fi
}

all_suites=(replay sites lookup cache attach launch mutate threads)
hosts=() suites=() sent=() run_options=() machines=()
out='' share=false program=dispatchbench status=0
ssh_options=(-T -o BatchMode=yes -o ConnectTimeout=15 -o ServerAliveInterval=15 -o ServerAliveCountMax=4)
read_arguments "$@"
parts=$out/parts

dispatchbench=${DISPATCHBENCH:-$(dirname "$0")/../build/dispatchbench}
[[ -x $dispatchbench || ${DISPATCHBENCH-} ]] || dispatchbench=dispatchbench
for tool in "$dispatchbench" parallel ssh flock; do
    command -v "$tool" >/dev/null || refuse "$tool is needed on this machine and was not found"
done

prepare_folder
for host in "${hosts[@]}"; do machines+=("$(machine_number "$host")"); done

# Arrays cannot be exported, so each job starts by declaring them.
job_state=$(declare -p parts share program dispatchbench suites run_options ssh_options remote_script)
export job_state
export -f quote found is_done run_part run_host
# shellcheck disable=SC2016
PARALLEL_SHELL=$BASH parallel --plain --jobs 0 --line-buffer --tagstring 'machine {2} ({1}):' \
    'eval "$job_state"; run_host {1} {2}' ::: "${hosts[@]}" :::+ "${machines[@]}" 9>&- || status=1
rm -f "$parts/sent.tar" "$parts"/*.lock

if found "$parts"/*/*.json; then merge_and_report; fi
$share && machines=(any)
for machine in "${machines[@]}"; do
    for suite in "${suites[@]}"; do
        is_done "$machine" "$suite" && continue
        $share || suite="$suite on machine $machine"
        echo "Not finished: $suite. Run the same command again to resume." >&2
        status=1
    done
done
exit "$status"
