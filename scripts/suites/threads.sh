# shellcheck shell=bash
# ThreadSanitizer: the driver against an ordinary server, then a minute of the soak on the server.
configure_build threads --enable-sanitizer=thread CFLAGS='-O1 -g1'
run_make tests/driver/threads tests/soak/ashlar
sanitized=$ASHLAR_BUILD
build release
ASHLAR_THREADS_PROGRAM=$sanitized/tests/driver/threads run_pytest tests/driver -k threads
ASHLAR_PROGRAM=$sanitized/tests/soak/ashlar ASHLAR_SOAK_SECONDS=60 run_pytest tests/soak
