/* fuzz.h: the fuzz targets, and what they share. A target takes any bytes. It may refuse them with an error, and it
 * aborts if what it gets back breaks a promise. docs/testing.md says how to run them. */
#pragma once
#include "vector/vector.h"

typedef void FuzzTarget(String input);

FuzzTarget fuzz_sql, fuzz_frames, fuzz_csv, fuzz_json, fuzz_parquet, fuzz_xlsx, fuzz_avatica, fuzz_connection_string,
    fuzz_part, fuzz_log;

/* Changes the text in place, and returns its new length. */
size_t mutate_sql(char *sql, size_t length, size_t capacity, unsigned seed);

/* Aborts on a bad name. */
FuzzTarget *fuzz_target_named(const char *name);
/* Once, before any target runs. */
void fuzz_prepare(void);

/* A folder that is removed at exit. */
const char *fuzz_scratch(void);
void remove_tree(const char *path);
/* A file of the repository, which is at $srcdir or else the working directory. */
const char *source_path(Context *cx, const char *path);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_abort(const char *file, int line, const char *condition);

/* These take from the front of the input, and give zero or nothing once it has run out. */
unsigned take_byte(String *input);
String take_until(String *input, char separator);

/* Ready for one input, with a ceiling on memory and time. */
Control limited_control(void);

/* Reads every byte, for the sanitizers to judge. */
void touch(String bytes);
/* Reads each value, and writes it as text. */
void touch_column(Type type, const Vector *column, size_t count);
/* Each value must also be one of its type. */
void check_column(Type type, const Vector *column, size_t count);
/* The error, if there is one, must be fit to show. */
void check_error(const Error *error);
