# shellcheck shell=bash
# A long run of random queries against DuckDB. ASHLAR_RANDOM_QUERIES=FIRST:COUNT chooses the seeds.
build release
need_python_packages duckdb
ASHLAR_RANDOM_QUERIES=${ASHLAR_RANDOM_QUERIES:-0:50000} run_pytest tests/e2e/test_random_queries.py
