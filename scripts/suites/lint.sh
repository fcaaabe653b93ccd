# shellcheck shell=bash
# Every linter on every file.
scripts/lint
