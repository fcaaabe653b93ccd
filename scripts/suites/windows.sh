# shellcheck shell=bash
# Builds the Windows installer, installs it under Wine, and queries a real server through the 64-bit DLL.
need_debian_packages wine wine64
packaging/windows/build
build release
run_pytest tests/windows
