#!/bin/bash
# Installs what is missing, then runs the tests: as released, under ASan and UBSan, and under ThreadSanitizer.
# With --system it also runs those that need large tools, such as Chromium, sshd and GNUstep (Debian only).
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$source/scripts/setup.sh"

packages=("${benchmark_packages[@]}" "${test_packages[@]}")
selection=(--label-exclude system)
case $* in
"") ;;
--system)
    packages+=("${system_test_packages[@]}")
    selection=()
    ;;
*)
    echo "Usage: scripts/test.sh [--system]" >&2
    exit 2
    ;;
esac

test_in() {
    ctest --test-dir "$source/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

install_missing "${packages[@]}"
build_in build -DDISPATCHBENCH_TESTS=ON
test_in build "${selection[@]}"
build_in build-address -DDISPATCHBENCH_TESTS=ON -DDISPATCHBENCH_SANITIZE=address,undefined
test_in build-address --label-exclude system
build_in build-thread -DDISPATCHBENCH_TESTS=ON -DDISPATCHBENCH_SANITIZE=thread -DDISPATCHBENCH_PROGRAM=OFF
test_in build-thread --label-regex threads
