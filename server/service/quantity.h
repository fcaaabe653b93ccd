/* quantity.h: sizes and lengths of time, as settings and the options of statements spell them. */
#pragma once
#include "base/compiler.h"

/* Reads "500MB", "2 GiB", "4G" or a number of bytes. Units are powers of 1024. */
bool parse_size(const char *text, uint64_t *bytes);
/* Reads "250ms", "5m", "30 days" or a number of seconds. */
bool parse_duration(const char *text, uint64_t *micros);
