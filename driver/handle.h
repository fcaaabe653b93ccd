/* handle.h: what environments, connections, statements and descriptors have in common: a tag, a lock that is held
 * through each call, and the diagnostics of the last call. Each of them starts with a Handle. */
#pragma once
#include "driver/platform.h"
#include "shared/sqlstate.h"

/* The driver's own SQLSTATEs; shared/sqlstate.h has those that the server raises too. */
#define STATE_WARNING "01000"
#define STATE_TRUNCATED "01004"
#define STATE_VALUE_CHANGED "01S02"
#define STATE_BEFORE_FIRST_ROWSET "01S06"
#define STATE_FRACTION_LOST "01S07"
#define STATE_NOT_A_QUERY "07005"
#define STATE_RESTRICTED_TYPE "07006"
#define STATE_BAD_INDEX "07009"
#define STATE_BAD_DEFAULT_PARAMETER "07S01"
#define STATE_CONNECTION_IN_USE "08002"
#define STATE_NOT_CONNECTED "08003"
#define STATE_INDICATOR_REQUIRED "22002"
#define STATE_BAD_CURSOR_STATE "24000"
#define STATE_BAD_CURSOR_NAME "34000"
#define STATE_DUPLICATE_CURSOR_NAME "3C000"
#define STATE_BAD_C_TYPE "HY003"
#define STATE_BAD_SQL_TYPE "HY004"
#define STATE_NOT_PREPARED "HY007"
#define STATE_NULL_POINTER "HY009"
#define STATE_SEQUENCE_ERROR "HY010"
#define STATE_CANNOT_SET_NOW "HY011"
#define STATE_BAD_COMPLETION_TYPE "HY012"
#define STATE_CANNOT_MODIFY_IRD "HY016"
#define STATE_IMPLICIT_DESCRIPTOR "HY017"
#define STATE_PIECES_OF_FIXED_TYPE "HY019"
#define STATE_PIECES_WITH_NULL "HY020"
#define STATE_INCONSISTENT_DESCRIPTOR "HY021"
#define STATE_BAD_ATTRIBUTE_VALUE "HY024"
#define STATE_BAD_LENGTH "HY090"
#define STATE_BAD_FIELD "HY091"
#define STATE_BAD_OPTION "HY092"
#define STATE_BAD_INFO_TYPE "HY096"
#define STATE_BAD_COLUMN_TYPE "HY097"
#define STATE_BAD_SCOPE "HY098"
#define STATE_BAD_NULLABLE "HY099"
#define STATE_BAD_UNIQUENESS "HY100"
#define STATE_BAD_ACCURACY "HY101"
#define STATE_BAD_PRECISION "HY104"
#define STATE_BAD_PARAMETER_TYPE "HY105"
#define STATE_BAD_FETCH_TYPE "HY106"
#define STATE_BAD_COMPLETION "HY110"
#define STATE_NOT_IMPLEMENTED "HYC00"

enum {
    HANDLE_TAG_BASE = 0x41534800
}; /* plus SQL_HANDLE_ENV and so on */

typedef struct Handle {
    uint32_t tag;
    SQLRETURN last_return;
    Mutex *lock; /* its own, but for an implicit descriptor, which has its statement's */
    Mutex own_lock;
    Bytes diagnostics;   /* Diagnostic records, in the order in which they are reported */
    size_t errors_taken; /* by SQLError */
} Handle;

/* Rows and columns count from 1; SQL_NO_ROW_NUMBER and SQL_NO_COLUMN_NUMBER stand for none. */
typedef struct Place {
    SQLLEN row;
    SQLINTEGER column;
} Place;

#define NOWHERE ((Place){SQL_NO_ROW_NUMBER, SQL_NO_COLUMN_NUMBER})

void handle_init(Handle *handle, SQLSMALLINT type);
void handle_destroy(Handle *handle);

static inline bool handle_is(const void *handle, SQLSMALLINT type)
{
    return handle && ((const Handle *)handle)->tag == (uint32_t)(HANDLE_TAG_BASE + type);
}

static inline void handle_clear_diagnostics(Handle *handle)
{
    bytes_clear(&handle->diagnostics);
    handle->errors_taken = 0;
}

static inline bool handle_enter(void *object, SQLSMALLINT type)
{
    Handle *handle = object;
    if (!handle_is(handle, type))
        return false;
    mutex_lock(handle->lock);
    handle_clear_diagnostics(handle);
    return true;
}

/* A success with warnings becomes SQL_SUCCESS_WITH_INFO here. */
static inline SQLRETURN handle_leave(void *object, int result)
{
    Handle *handle = object;
    if (result == SQL_SUCCESS && (handle->diagnostics.length || handle->diagnostics.failed))
        result = SQL_SUCCESS_WITH_INFO;
    handle->last_return = (SQLRETURN)result;
    mutex_unlock(handle->lock);
    return (SQLRETURN)result;
}

/* The body of an entry point: checks and locks the handle around `call`. */
#define WITH_HANDLE(type, handle, call) \
    ((SQLRETURN)(handle_enter(handle, type) ? handle_leave(handle, call) : SQL_INVALID_HANDLE))

/* `handle` is any of the four kinds. Class 01 is a warning. */
PRINTF_LIKE(4, 5) void diagnose(void *handle, Place place, const char *sqlstate, const char *format, ...);

static inline SQLRETURN error_result(void)
{
    return SQL_ERROR;
}

static inline bool no_success(void)
{
    return false;
}

/* `return fail(...)` in a function that returns SQLRETURN, `return reject(...)` in one that returns bool. */
#define warn(handle, ...) diagnose(handle, NOWHERE, __VA_ARGS__)
#define fail(handle, ...) (diagnose(handle, NOWHERE, __VA_ARGS__), error_result())
#define reject(handle, ...) (diagnose(handle, NOWHERE, __VA_ARGS__), no_success())
#define fail_for_memory(handle) fail(handle, SQLSTATE_OUT_OF_MEMORY, "out of memory")
#define reject_for_memory(handle) reject(handle, SQLSTATE_OUT_OF_MEMORY, "out of memory")

static inline SQLRETURN result_of(bool succeeded)
{
    return succeeded ? SQL_SUCCESS : SQL_ERROR;
}

/* Applications may leave out any result that they do not want. */
#define STORE(pointer, value) ((pointer) ? (void)(*(pointer) = (__typeof__(*(pointer)))(value)) : (void)0)
