# shellcheck shell=bash
# Everything at once, for half an hour or ASHLAR_SOAK_SECONDS.
build release
run_pytest --capture=no tests/soak
