# shellcheck shell=bash
# The driver under ThreadSanitizer, against an ordinary server.
configure_build threads --enable-sanitizer=thread CFLAGS='-O1 -g1'
run_make tests/driver/threads
export ASHLAR_THREADS_PROGRAM=$ASHLAR_BUILD/tests/driver/threads
build release
run_pytest tests/driver -k threads
