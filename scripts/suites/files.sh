# shellcheck shell=bash
# Parquet and Excel files, to and from other programs' readers and writers.
need_python_packages duckdb openpyxl pyarrow
build release
run_pytest tests/files
