# shellcheck shell=bash
# The lines of driver/, server/ and shared/ that the default suite runs. build/coverage/report/index.html has each file.
need_debian_packages gcovr
build coverage CFLAGS='-Og --coverage -fprofile-update=atomic'
find "$ASHLAR_BUILD" '(' -name '*.gcda' -o -name '*conftest.gcno' ')' -delete
run_unit_tests
run_pytest

mkdir -p "$ASHLAR_BUILD/report"
gcovr --root . --object-directory "$ASHLAR_BUILD" --filter '(driver|server|shared)/.*\.[ch]$' -j "$(nproc)" \
    --txt "$ASHLAR_BUILD/report/lines.txt" --html-details "$ASHLAR_BUILD/report/index.html" \
    --print-summary --fail-under-line 85 "$ASHLAR_BUILD"
