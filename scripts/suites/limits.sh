# shellcheck shell=bash
# Each fixed limit, just under and just over.
build release
run_pytest tests/limits
