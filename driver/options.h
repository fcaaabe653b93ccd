/* options.h: the keys of a connection string or data source. One table serves both, and the setup dialog. */
#pragma once
#include "driver/handle.h"

typedef enum Option {
    OPTION_DSN,
    OPTION_DRIVER,
    OPTION_SERVER, /* from here on, a data source can hold them */
    OPTION_PORT,
    OPTION_PROJECT,
    OPTION_UID,
    OPTION_PWD,
    OPTION_SSL,
    OPTION_CA_FILE,
    OPTION_PROXY,
    OPTION_MAX_ROWS,
    OPTION_QUERY_TIMEOUT,
    OPTION_TIME_ZONE,
    OPTION_CACHE,
    OPTION_INDEXES,
    OPTION_TEXT_SIZE,
    OPTION_COMPRESSION,
    OPTION_KYLIN,
    OPTION_LOG_FILE,
    OPTION_COUNT
} Option;

/* As they were written. A zeroed Options has none. */
typedef struct Options {
    char *values[OPTION_COUNT];
    bool failed; /* memory ran out */
} Options;

/* What they mean. */
typedef struct Settings {
    char url[320];
    bool cache, indexes, compress, kylin;
    uint64_t max_rows, query_timeout;
    uint32_t text_size; /* described for text with no declared length */
} Settings;

const char *option_key(Option option);
/* The value, else the default, else empty text. */
const char *options_get(const Options *options, Option option);
/* NULL in place of empty text. */
const char *options_find(const Options *options, Option option);
void options_set(Options *options, Option option, String value);
/* Unknown keys are ignored, and so is a key that already has a value. */
void options_add(Options *options, String key, String value);

/* False if a brace is not closed. */
bool options_parse(Options *options, String text);
/* Fills in, from the data source if one is named, what is not set. */
void options_read_dsn(Options *options);
/* Appends a connection string that gives the same options. */
void options_write(const Options *options, Bytes *out);

/* Reports the first bad value on `handle`. */
bool options_interpret(void *handle, const Options *options, Settings *settings);

void options_free(Options *options);
