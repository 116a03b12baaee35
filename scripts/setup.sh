# shellcheck shell=bash
# shellcheck disable=SC2034 # the lists are used by the scripts that source this one
# What the other scripts share: the Debian and Ubuntu packages that each job needs, installing, and building.

# The allocators are only preloaded, but unlike their libraries, their -dev packages keep their names.
benchmark_packages=(
    build-essential cmake ninja-build pkg-config
    libbenchmark-dev libglib2.0-dev libgsl-dev libjansson-dev libplist-dev libxxhash-dev libyajl-dev
    libzstd-dev zlib1g-dev
    gnuplot-nox hyperfine valgrind libobjc4 libjemalloc-dev libmimalloc-dev libgoogle-perftools-dev
)
test_packages=(libcmocka-dev)
system_test_packages=(
    chromium cmark-gfm libbenchmark-tools libxml2-utils poppler-utils python3-scipy
    dpkg-dev file git man-db gnustep-base-runtime libgnustep-base-dev gobjc jq openssh-client openssh-server parallel
)

is_installed() {
    # Any of Debian's gnuplot packages will do, and they conflict with one another.
    if [[ $1 == gnuplot-nox ]]; then
        command -v gnuplot >/dev/null
    else
        dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
    fi
}

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed for you. If a step below fails, install" \
            "your system's equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
            exit 2
        fi
        as_root=(sudo)
    fi
    echo "Installing with apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update --quiet=2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --quiet=2 --yes --no-install-recommends --no-remove -o DPkg::Lock::Timeout=300 \
        "${missing[@]}"
}

# build_in FOLDER [CMAKE-OPTION...]: configures and builds the checkout at $source. A folder that is already
# configured keeps its generator.
build_in() {
    local folder=${source:?}/$1
    shift
    CMAKE_GENERATOR=Ninja cmake -S "$source" -B "$folder" --log-level=WARNING "$@"
    cmake --build "$folder" --parallel "$(nproc)"
}
