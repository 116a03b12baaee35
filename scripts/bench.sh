#!/bin/bash
# Installs what is missing, builds, runs the benchmarks and prints the report's path.
# Arguments go to `dispatchbench run`, as in: scripts/bench.sh --quick
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$source/scripts/setup.sh"

install_missing "${benchmark_packages[@]}"
build_in build
exec "$source/build/dispatchbench" run "$@"
