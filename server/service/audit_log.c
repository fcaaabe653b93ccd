#include "service/audit_log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "io/file.h"

struct AuditLog {
    pthread_mutex_t lock;
    const char *path, *older_path;
    uint64_t max_bytes;
    int file;
};

static int open_to_append(const char *path)
{
    return open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
}

static void close_file(void *audit)
{
    close(((AuditLog *)audit)->file);
}

AuditLog *audit_log_open(Context *cx, const char *directory, uint64_t max_bytes)
{
    AuditLog *audit = arena_new(cx, AuditLog);
    const char *path = path_join(cx, directory, "audit.log"), *older_path = path_join(cx, directory, "audit.log.old");
    if (failed(cx))
        return NULL;
    *audit = (AuditLog){PTHREAD_MUTEX_INITIALIZER, path, older_path, max_bytes, open_to_append(path)};
    if (audit->file < 0)
        return fail(cx, SQLSTATE_IO_ERROR, "cannot open %s: %s", path, strerror(errno));
    return context_defer(cx, close_file, audit) ? audit : NULL;
}

/* If a step fails, lines go on into the file that is open, and the next one tries again. */
static void start_new_file(AuditLog *audit)
{
    if (rename(audit->path, audit->older_path) != 0 && errno != ENOENT)
        return;
    int file = open_to_append(audit->path);
    if (file < 0)
        return;
    close(audit->file);
    audit->file = file;
}

void audit_log_write(AuditLog *audit, const Context *cx, const char *format, ...)
{
    pthread_mutex_lock(&audit->lock);
    off_t bytes = lseek(audit->file, 0, SEEK_END); /* logrotate may have emptied it */
    if (audit->max_bytes && bytes > 0 && (uint64_t)bytes >= audit->max_bytes)
        start_new_file(audit);
    va_list arguments;
    va_start(arguments, format);
    log_to_file(audit->file, cx, LEVEL_INFO, format, arguments);
    va_end(arguments);
    pthread_mutex_unlock(&audit->lock);
}
