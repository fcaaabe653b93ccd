# shellcheck shell=bash
# The default suite under AddressSanitizer and UndefinedBehaviorSanitizer.
build sanitize --enable-sanitizer=address,undefined CFLAGS='-O1 -g1'
export UBSAN_OPTIONS=print_stacktrace=1
run_unit_tests

# Python and isql load the driver, so the runtime must come first in them, with libstdc++ for the exceptions that it
# intercepts. Their own leaks are not ours; the server runs without these variables and is checked for leaks.
preload="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)"
LD_PRELOAD=$preload ASAN_OPTIONS=detect_leaks=0 run_pytest --capture=sys
