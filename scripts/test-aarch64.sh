#!/bin/sh
# Cross-builds the library and the generator of call sites for AArch64, and runs their tests under qemu-user.
# For Debian; needs no root.
# The arm64 libraries are unpacked inside the build folder, so the machine's own packages stay as they are.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
build=$source/build-aarch64
packages=$build/packages

for tool in aarch64-linux-gnu-gcc qemu-aarch64 cmake ninja pkg-config apt-get; do
    command -v "$tool" >/dev/null || {
        echo "$tool is missing. On Debian, install:" \
            "gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user cmake ninja-build pkg-config" >&2
        exit 2
    }
done

arm64_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State="$build/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$build/apt" "$@"
}

if [ ! -d "$packages" ]; then
    echo "Downloading arm64 packages into $packages"
    rm -rf "$build/apt"
    mkdir -p "$build/apt/lists/partial"
    cd "$build/apt"
    arm64_apt update
    # A pattern, because the run-time package has a version in its name.
    arm64_apt download libcmocka-dev '^libcmocka[0-9]+$'
    for package in ./*.deb; do
        dpkg-deb --extract "$package" unpacked
    done
    mv unpacked "$packages"
    cd "$build"
    rm -rf apt
fi

cmake -S "$source" -B "$build" -G Ninja --toolchain "$source/cmake/aarch64-linux-gnu.cmake" \
    -DAARCH64_PACKAGES="$packages" -DDISPATCHBENCH_PROGRAM=OFF -DDISPATCHBENCH_TESTS=ON
cmake --build "$build"
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error
