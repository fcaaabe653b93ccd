# shellcheck shell=bash
# Unit tests, SQL scripts and end-to-end tests, on the optimised build.
build release
run_unit_tests
run_pytest
