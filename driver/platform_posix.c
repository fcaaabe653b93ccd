#include "driver/platform.h"
#include "shared/utf8.h"
#include <fcntl.h>
#include <odbcinst.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

static unsigned process_generation;

static void note_fork(void)
{
    process_generation++;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

unsigned platform_process_generation(void)
{
    return process_generation;
}

bool platform_random(void *bytes, size_t count)
{
    return getentropy(bytes, count) == 0;
}

bool platform_narrow_to_utf8(String narrow, Bytes *out)
{
    bytes_append(out, narrow.data, narrow.length);
    return utf8_is_valid(narrow);
}

bool platform_utf8_to_narrow(String text, Bytes *out)
{
    bytes_append(out, text.data, text.length);
    return true;
}

void platform_read_dsn(const char *dsn, const char *key, Bytes *out)
{
    char value[DSN_VALUE_SIZE] = "";
    SQLGetPrivateProfileString(dsn, key, "", value, sizeof value, "odbc.ini");
    bytes_append_text(out, value);
}

static FILE *stream_of(int descriptor, const char *mode)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}

FILE *platform_temporary_file(void)
{
    const char *directory = secure_getenv("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/ashlar-XXXXXX", directory && *directory ? directory : "/tmp") < 0)
        return NULL;
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return stream_of(descriptor, "w+");
}

FILE *platform_open_for_append(const char *path)
{
    return stream_of(open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600), "a");
}

bool platform_prompt(SQLHWND window, struct Options *options)
{
    (void)window, (void)options;
    return true;
}
