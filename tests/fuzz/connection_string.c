/* A connection string. What the driver writes back must give the same options. It connects to nothing. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/options.h"

/* The driver's headers and the server's cannot meet, so these are not taken from fuzz.h. */
void fuzz_connection_string(String input);

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* Stands in for the driver's own. The handle is a flag. */
void diagnose(void *handle, Place place, const char *sqlstate, const char *format, ...)
{
    (void)place;
    va_list arguments;
    va_start(arguments, format);
    require(strlen(sqlstate) == 5 && vsnprintf(NULL, 0, format, arguments) > 0);
    va_end(arguments);
    *(bool *)handle = true;
}

void fuzz_connection_string(String input)
{
    Options options = {0}, again = {0};
    Bytes written = {0};
    if (options_parse(&options, input)) {
        options_write(&options, &written);
        require(options_parse(&again, bytes_view(&written)));
        for (Option option = 0; option < OPTION_COUNT; option++)
            require(strcmp(options_get(&options, option), options_get(&again, option)) == 0);
        Settings settings;
        bool is_refused = false;
        require(options_interpret(&is_refused, &options, &settings) != is_refused);
    }
    bytes_free(&written);
    options_free(&options);
    options_free(&again);
}
