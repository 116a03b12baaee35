# Cross-builds for AArch64 with Debian's toolchain, and runs the tests under qemu-user.
# AARCH64_PACKAGES is a folder of unpacked arm64 packages; scripts/test-aarch64.sh makes one.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES AARCH64_PACKAGES) # compiler checks read this file again
set(libraries ${AARCH64_PACKAGES}/usr/lib/aarch64-linux-gnu)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${AARCH64_PACKAGES})
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig)
set(CMAKE_PREFIX_PATH ${AARCH64_PACKAGES}/usr)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=${libraries})
