# shellcheck shell=bash
# Kills, power cuts and a failing disk under writes, and a long run of random writes against SQLite.
build release
run_make tests/faults/shim.la
run_pytest --capture=no tests/faults
ASHLAR_MODEL_SEEDS=20 run_pytest tests/e2e/test_write_model.py
