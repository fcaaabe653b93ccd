# shellcheck shell=bash
# Other projects' SQL test queries, through the driver. Skipped without ASHLAR_CORPORA.
build release
run_pytest --capture=no tests/corpora
