/* audit_log.h: the file of logins, definitions and refusals. Thread-safe. Once it has reached its size it becomes
 * audit.log.old, in place of the last such file. */
#pragma once
#include "base/context.h"

typedef struct AuditLog AuditLog;

/* It is closed with cx. With a size of 0 it grows without bound. */
MUST_USE AuditLog *audit_log_open(Context *cx, const char *directory, uint64_t max_bytes);

/* `cx` is as for log_message. */
PRINTF_LIKE(3, 4) void audit_log_write(AuditLog *audit, const Context *cx, const char *format, ...);
