#!/bin/bash
# from_packages.sh install|use|remove: in a new Debian that has the two packages in /srv, and no sources.
set -Eeuo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

apt_get() {
    apt-get -qq -y --no-install-recommends "$@" >/dev/null
}

unit_value() {
    sed -n "s/^$1=//p" /usr/lib/systemd/system/ashlar.service
}

is_hardened() {
    local headers
    headers=$(readelf --wide --file-header --program-headers --dynamic --dyn-syms "$1")
    [[ $headers == *"Type:"*DYN*GNU_RELRO*BIND_NOW* && $headers == *__stack_chk_fail* && $headers == *printf_chk* ]]
}

step_install() {
    apt-get -qq update
    apt_get install /srv/ashlar-odbc_*.deb
    dpkg-query --show | sed -En '/^lib(microhttpd|mimalloc|protobuf|rdkafka|roaring|sqlite|zip)/p' | diff /dev/null -
    apt_get install binutils iproute2 man-db systemd unixodbc /srv/ashlar_*.deb

    local driver
    driver=$(odbcinst -q -d -n Ashlar | sed -n 's/^Driver=//p')
    nm --dynamic --defined-only --just-symbols "$driver" | sed '/^SQL[A-Za-z]*$/d' | diff /dev/null -
    is_hardened "$driver"
    is_hardened /usr/bin/ashlar
    systemd-analyze verify ashlar.service 2>&1 | diff /dev/null -
    systemd-analyze security --offline=true --threshold=25 /usr/lib/systemd/system/ashlar.service | tail -n 1
    [[ $(systemctl is-enabled ashlar) == enabled ]]
    [[ $(ashlar --version) == "ashlar $(dpkg-query --show --showformat '${Version}' ashlar)" ]]
    [[ $(man ashlar) == *reset-password* ]]
    [[ -f /usr/share/bash-completion/completions/ashlar.bash ]]
    [[ $(stat --format "%a %G" /etc/ashlar/ashlar.conf) == "640 ashlar" ]]
}

# No systemd runs here, so this starts the unit's command as the unit's user.
step_use() {
    local command server user
    ip link set lo up
    user=$(unit_value User)
    read -ra command < <(unit_value ExecStart)
    setpriv --reuid "$user" --regid "$user" --clear-groups --no-new-privs "${command[@]}" &
    server=$!
    for _ in {1..600}; do
        [[ ! -s /var/lib/ashlar/admin-password || ! $(ss -Hltn) ]] || break
        sleep 0.1
    done

    ASHLAR_PASSWORD=$(</var/lib/ashlar/admin-password)
    export ASHLAR_PASSWORD
    local query='SELECT region, SUM(price) FROM sales GROUP BY region ORDER BY region'
    printf '%s\n' region,price east,1.50 west,4.00 east,2.25 | ashlar load sales - --create
    ashlar sql -c "ACCELERATE $query"
    printf '%s\n' '[Sales]' 'Driver = Ashlar' 'Server = 127.0.0.1' 'Project = default' >/etc/odbc.ini
    isql -b -d, Sales ADMIN "$ASHLAR_PASSWORD" <<<"$query" | diff <(printf '%s\n' east,3.75 west,4.00) -
    isql -b -d, -L500 Sales ADMIN "$ASHLAR_PASSWORD" <<<"EXPLAIN $query" | grep IndexScan
    kill "$server"
    wait "$server"
}

step_remove() {
    apt_get install --reinstall /srv/*.deb
    [[ $(odbcinst -q -d) == '[Ashlar]' ]]
    apt_get purge ashlar ashlar-odbc
    [[ $(</etc/odbcinst.ini) != *Ashlar* && ! -e /etc/ashlar ]]
    [[ -f /var/lib/ashlar/catalog.db ]]
}

"step_$1"
