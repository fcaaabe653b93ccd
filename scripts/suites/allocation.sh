# shellcheck shell=bash
# Each allocation on the main paths of the server and the driver, made to fail in turn.
build release
run_make tests/allocation/ashlar tests/allocation/driver.la
run_pytest --capture=no tests/allocation
