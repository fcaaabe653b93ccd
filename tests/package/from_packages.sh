#!/bin/bash
# from_packages.sh STEP: in a new Debian that has the two packages in /srv, and no sources. `install` runs in a chroot,
# and `booted` once that system has started in a virtual machine.
set -Eeuo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

apt_get() {
    apt-get -qq -y --no-install-recommends "$@" >/dev/null
}

is_hardened() {
    local headers
    headers=$(readelf --wide --file-header --program-headers --dynamic --dyn-syms "$1")
    [[ $headers == *"Type:"*DYN*GNU_RELRO*BIND_NOW* && $headers == *__stack_chk_fail* && $headers == *printf_chk* ]]
}

server_libraries() {
    dpkg-query --show | sed -En '/^lib(microhttpd|mimalloc|protobuf|rdkafka|roaring|sqlite|zip)/p'
}

step_install() {
    apt-get -qq update
    local before
    before=$(server_libraries)
    apt_get install /srv/ashlar-odbc_*.deb
    [[ $(server_libraries) == "$before" ]]
    apt_get install binutils iproute2 linux-image-cloud-amd64 man-db procps systemd-sysv unixodbc /srv/ashlar_*.deb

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
    printf '%s\n' '[Unit]' 'After=multi-user.target' 'Wants=multi-user.target' 'SuccessAction=poweroff' 'FailureAction=poweroff' \
        '[Service]' 'Type=oneshot' 'ExecStart=/bin/bash /srv/from_packages.sh booted' 'StandardOutput=journal+console' \
        'Environment=HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive' >/etc/systemd/system/try-packages.service
}

await_server() {
    for _ in {1..600}; do
        [[ ! $(ss -Hltn 'sport = 7070') ]] || return 0
        sleep 0.2
    done
    journalctl --no-pager --unit ashlar
    return 1
}

query='SELECT region, SUM(price) FROM sales GROUP BY region ORDER BY region'

expect_indexed_answer() {
    await_server
    isql -b -d, Sales ADMIN "$ASHLAR_PASSWORD" <<<"$query" | diff <(printf '%s\n' east,3.75 west,4.00) -
    isql -b -d, -L500 Sales ADMIN "$ASHLAR_PASSWORD" <<<"EXPLAIN $query" | grep IndexScan
}

use_service() {
    await_server
    ASHLAR_PASSWORD=$(</var/lib/ashlar/admin-password)
    export ASHLAR_PASSWORD
    printf '%s\n' region,price east,1.50 west,4.00 east,2.25 | ashlar load sales - --create
    ashlar sql -c "ACCELERATE $query"
    printf '%s\n' '[Sales]' 'Driver = Ashlar' 'Server = 127.0.0.1' 'Project = default' >/etc/odbc.ini
    expect_indexed_answer
    [[ $(ps -o user= -p "$(systemctl show --value --property MainPID ashlar)") == ashlar ]]

    systemctl kill --signal KILL ashlar
    sleep 1
    expect_indexed_answer
    [[ $(systemctl show --value --property NRestarts ashlar) == 1 ]]
    systemctl stop ashlar
    [[ $(systemctl show --value --property Result ashlar) == success ]]
    systemctl start ashlar
}

reinstall_and_purge() {
    apt_get install --reinstall /srv/*.deb
    [[ $(odbcinst -q -d) == '[Ashlar]' ]]
    expect_indexed_answer
    apt_get purge ashlar ashlar-odbc
    [[ $(</etc/odbcinst.ini) != *Ashlar* && ! -e /etc/ashlar && ! $(ss -Hltn) ]]
    [[ -f /var/lib/ashlar/catalog.db ]]
}

step_booted() {
    use_service
    reinstall_and_purge
    echo "The service passed"
}

"step_$1"
