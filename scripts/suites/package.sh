# shellcheck shell=bash
# The sources and the packages, each on a new Debian. ASHLAR_DEBIAN_RELEASE names another release than this machine's.
need_debian_packages debian-archive-keyring debootstrap e2fsprogs git qemu-system-x86
as_root env "ASHLAR_DEBIAN_RELEASE=${ASHLAR_DEBIAN_RELEASE:-}" tests/package/run
