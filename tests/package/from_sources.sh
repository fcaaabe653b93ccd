#!/bin/bash
# In a new Debian: what a user with git and sudo does with a clone, then what a packager does.
set -euo pipefail

apt-get -qq update
apt-get -qq -y --no-install-recommends install git sudo >/dev/null
useradd --create-home --shell /bin/bash tester
echo 'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/tester
chown -R tester /srv/ashlar.git

runuser --login tester --session-command "bash -euo pipefail -c '
    git clone --quiet file:///srv/ashlar.git
    cd ashlar
    scripts/demo | tee ../demo.log
    grep -q IndexScan ../demo.log
    scripts/test

    make --silent -C build/release -j $(nproc) distcheck DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0
    DEB_BUILD_OPTIONS=\"nocheck terse\" packaging/debian/build
    sudo apt-get -qq -y --no-install-recommends install lintian >/dev/null
    lintian --fail-on error,warning build/debian/*.changes
    git status --short | diff /dev/null -
'"
