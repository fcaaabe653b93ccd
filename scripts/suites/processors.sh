# shellcheck shell=bash
# The optimised build on emulated processors, so that the loader picks the baseline and the AVX2 form of each kernel.
need_debian_packages qemu-user
build release
emulated=$ASHLAR_BUILD/emulated-ashlar
printf '#!/bin/bash\nexec qemu-x86_64 %q "$@"\n' "$ASHLAR_BUILD/ashlar" >"$emulated"
chmod +x "$emulated"
unit_tests=(tests/unit/*.c) # not the replay of fuzzed inputs, whose sandbox QEMU lacks
for processor in qemu64 max,avx512f=off; do
    say "On $processor"
    export QEMU_CPU=$processor
    run_make check VERBOSE=1 LOG_COMPILER=qemu-x86_64 TESTS="${unit_tests[*]%.c}"
    ASHLAR_PROGRAM=$emulated run_pytest tests/sql tests/e2e/test_functions.py tests/e2e/test_copy.py
done
