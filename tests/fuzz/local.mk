fuzz_sources = \
	driver/options.c \
	driver/platform_posix.c \
	tests/allocation/separate_arena.c \
	tests/fuzz/avatica.c \
	tests/fuzz/checks.c \
	tests/fuzz/connection_string.c \
	tests/fuzz/files.c \
	tests/fuzz/frames.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/log.c \
	tests/fuzz/part.c \
	tests/fuzz/part.h \
	tests/fuzz/sandbox.c \
	tests/fuzz/sandbox.h \
	tests/fuzz/sql.c \
	tests/fuzz/targets.c

check_PROGRAMS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c $(fuzz_sources)
tests_fuzz_replay_LDADD = $(server_libs)

# Only for the fuzz suite, which builds with clang.
EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/fuzz/sql_mutator.c $(fuzz_sources)
tests_fuzz_fuzzer_LDADD = $(server_libs)
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer

.PHONY: built-sources
built-sources: $(BUILT_SOURCES)

EXTRA_DIST += tests/fuzz/inputs tests/fuzz/shop.test
