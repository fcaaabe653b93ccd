# shellcheck shell=bash
# libFuzzer on each target of tests/fuzz, under AddressSanitizer and UndefinedBehaviorSanitizer.
need_debian_packages clang libclang-rt-dev llvm protobuf-compiler
need_python_packages openpyxl pyarrow
corpus=build/fuzz/corpus
build release
python -m tests.fuzz.seeds "$corpus"

# Without pointer-overflow, since clang counts adding 0 to a null pointer as one, and every empty list does that.
configure_build fuzz CC=clang CFLAGS='-O1 -g1 -w -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow' \
    --enable-sanitizer=address,undefined
run_make built-sources
run_make tests/fuzz/fuzzer

export UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=allocator_may_return_null=1 TMPDIR=/dev/shm
found=()
for target in ${ASHLAR_FUZZ_TARGETS:-$(basename -s .dict "$corpus"/*.dict)}; do
    log=$ASHLAR_BUILD/$target.log
    if ASHLAR_FUZZ_TARGET=$target "$ASHLAR_BUILD/tests/fuzz/fuzzer" "$corpus/$target" -dict="$corpus/$target.dict" \
        -max_total_time="${ASHLAR_FUZZ_SECONDS:-20}" -timeout=60 -len_control=30 \
        -artifact_prefix="$ASHLAR_BUILD/$target-" 2>"$log"; then
        say "$target: $(tail -n 1 "$log")"
    else
        tail -n 80 "$log"
        found+=("$target")
    fi
done
((${#found[@]} == 0)) || say "Faults in: ${found[*]}"
((${#found[@]} == 0))
