# shellcheck shell=bash
# The web console, in headless Chromium against a real server.
need_debian_packages chromium chromium-driver python3-selenium
build release
run_pytest tests/console
