# shellcheck shell=bash
# What the scripts share: installing, building and running Python. Sourcing this enters the repository's root.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
venv=$root/build/venv
python=$venv/bin/python
PATH=$venv/bin:$PATH

say() {
    printf '== %s\n' "$*"
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# need_debian_packages NAME...: installs those that are missing.
need_debian_packages() {
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    as_root apt-get -qq update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600 \
        --no-install-recommends install "${missing[@]}"
}

listed_debian_packages() {
    grep -v '^#' scripts/debian-packages.txt
}

project_version() {
    sed -En 's/^AC_INIT\(\[Ashlar\], \[([0-9.]+)\].*/\1/p' configure.ac
}

# The listed Debian packages, and a Python environment that sees Debian's modules.
need_base_packages() {
    local packages
    mapfile -t packages < <(listed_debian_packages)
    need_debian_packages "${packages[@]}"
    [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv --system-site-packages "$venv"
}

# need_python_packages NAME...: installs them from PyPI into build/venv.
need_python_packages() {
    need_base_packages
    "$python" -m pip install --quiet --disable-pip-version-check --constraint scripts/python-versions.txt "$@"
}

# Apache Kafka's broker from Maven Central, in build/kafka.
need_kafka() {
    need_debian_packages default-jdk-headless maven kcat
    mvn --quiet --batch-mode --file tests/kafka/pom.xml -DoutputDirectory="$root/build/kafka" \
        org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies
}

# need_conda_package NAME=VERSION: installs it from conda-forge into $ASHLAR_SERVICES/NAME, by default in build/services.
need_conda_package() {
    export ASHLAR_SERVICES=${ASHLAR_SERVICES:-$root/build/services}
    local prefix=$ASHLAR_SERVICES/${1%%=*}
    compgen -G "$prefix/conda-meta/${1/=/-}-*.json" >/dev/null && return
    say "Installing $1"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1"
}

# configure_build NAME [CONFIGURE_ARGUMENT...]: configures build/NAME and points ASHLAR_BUILD at it.
configure_build() {
    export ASHLAR_BUILD=$root/build/$1
    local arguments=("${@:2}" ${ASHLAR_WERROR:+--enable-werror}) stamp=$ASHLAR_BUILD/configure-arguments
    need_base_packages
    mkdir -p m4 "$ASHLAR_BUILD"
    [[ -x configure ]] || autoreconf --install
    if [[ ! -f $stamp || $(<"$stamp") != "${arguments[*]}" ]]; then
        (cd "$ASHLAR_BUILD" && ../../configure --quiet "${arguments[@]}")
        echo "${arguments[*]}" >"$stamp"
    fi
}

run_make() {
    make --silent --no-print-directory -C "$ASHLAR_BUILD" -j "$(nproc)" "$@"
}

# build NAME [CONFIGURE_ARGUMENT...]: the server and the driver, in build/NAME.
build() {
    configure_build "$@"
    say "Building in build/$1"
    run_make
}

run_unit_tests() {
    run_make check VERBOSE=1
}

run_pytest() {
    "$python" -m pytest -q "$@"
}
