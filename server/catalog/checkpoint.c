#include "catalog/checkpoint.h"

#include <sqlite3.h>

#include "base/hash.h"
#include "io/file.h"

#define CATALOG_FORMAT_VERSION 1
#define AS_TEXT(number) #number
#define SET_VERSION(number) "PRAGMA user_version = " AS_TEXT(number)

/* The row that holds the commit number, the last id and the number of objects. */
static const ObjectId SUMMARY_ID = 0;

static const char SCHEMA[] =
    "PRAGMA journal_mode = OFF; PRAGMA auto_vacuum = FULL;"
    "CREATE TABLE objects (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, record BLOB NOT NULL) STRICT";

typedef struct Store {
    Context *cx;
    const char *path;
    sqlite3 *connection;
    Buffer record;
} Store;

static bool check(Store *store, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE || code == SQLITE_ROW)
        return true;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return reject(store->cx, SQLSTATE_DATA_DAMAGED, "%s is damaged: %s", store->path,
                      sqlite3_errmsg(store->connection));
    return reject(store->cx, code == SQLITE_FULL ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR, "cannot use %s: %s",
                  store->path, sqlite3_errstr(code));
}

static bool execute(Store *store, const char *sql)
{
    return check(store, sqlite3_exec(store->connection, sql, NULL, NULL, NULL));
}

static bool store_open(Store *store)
{
    return store->path && check(store, sqlite3_open_v2(store->path, &store->connection, SQLITE_OPEN_READWRITE, NULL)) &&
           execute(store, "PRAGMA synchronous = EXTRA");
}

/* Rolls back whatever was not committed. */
static void store_close(Store *store)
{
    for (sqlite3_stmt *statement; store->connection && (statement = sqlite3_next_stmt(store->connection, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(store->connection);
    buffer_free(&store->record);
}

/* Finalized with the store. */
static sqlite3_stmt *prepare(Store *store, const char *sql)
{
    sqlite3_stmt *statement;
    return check(store, sqlite3_prepare_v2(store->connection, sql, -1, &statement, NULL)) ? statement : NULL;
}

static bool next_row(Store *store, sqlite3_stmt *statement)
{
    int code = sqlite3_step(statement);
    return check(store, code) && code == SQLITE_ROW;
}

static bool run_for(Store *store, sqlite3_stmt *statement, ObjectId id)
{
    return check(store, sqlite3_bind_int64(statement, 1, (int64_t)id)) && check(store, sqlite3_step(statement)) &&
           check(store, sqlite3_reset(statement));
}

static int64_t checksum_of(ObjectId id, String record)
{
    return (int64_t)hash_combine(hash_word(id), hash_bytes(record.data, record.length));
}

static bool save_record(Store *store, sqlite3_stmt *replace, ObjectId id)
{
    String record = {store->record.data, store->record.length};
    store->record.length = 0;
    return !failed(store->cx) && check(store, sqlite3_bind_int64(replace, 2, checksum_of(id, record))) &&
           check(store, sqlite3_bind_blob64(replace, 3, record.data, record.length, SQLITE_STATIC)) &&
           run_for(store, replace, id);
}

static bool delete_dropped(Store *store, const Snapshot *snapshot)
{
    sqlite3_stmt *list = prepare(store, "SELECT id FROM objects");
    sqlite3_stmt *delete = prepare(store, "DELETE FROM objects WHERE id = ?");
    while (list && delete &&next_row(store, list)) {
        ObjectId id = (ObjectId)sqlite3_column_int64(list, 0);
        if (!snapshot_entry(snapshot, id) && !run_for(store, delete, id))
            break;
    }
    return !failed(store->cx);
}

static bool save_changed(Store *store, const Snapshot *snapshot, ObjectId last_id, uint64_t since)
{
    Encoder out = {store->cx, &store->record};
    ObjectList objects = {0};
    sqlite3_stmt *replace = prepare(store, "REPLACE INTO objects VALUES (?, ?, ?)");
    if (!replace || !snapshot_objects(store->cx, snapshot, &objects))
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const Entry *entry = entry_of(objects.items[i]);
        if (entry->logged_at <= since)
            continue;
        record_encode(&out, NULL, entry);
        if (!save_record(store, replace, entry->object.id))
            return false;
    }
    encode_number(&out, snapshot->commit);
    encode_number(&out, last_id);
    encode_number(&out, objects.count);
    return save_record(store, replace, SUMMARY_ID);
}

static bool save(Store *store, const Snapshot *snapshot, ObjectId last_id, uint64_t since)
{
    return execute(store, "BEGIN") && delete_dropped(store, snapshot) &&
           save_changed(store, snapshot, last_id, since) && execute(store, "COMMIT");
}

/* SQLite would make the file readable by all. */
bool checkpoint_create(Context *cx, const char *directory, const Snapshot *snapshot, ObjectId last_id)
{
    const char *path = path_join(cx, directory, CHECKPOINT_FILE);
    Store store = {cx, path_join(cx, directory, CHECKPOINT_FILE ".new")};
    bool saved = !failed(cx) && file_save(cx, store.path, STRING("")) && store_open(&store) &&
                 execute(&store, SCHEMA) && execute(&store, SET_VERSION(CATALOG_FORMAT_VERSION)) &&
                 save(&store, snapshot, last_id, 0);
    store_close(&store);
    return saved && file_rename(cx, store.path, path);
}

bool checkpoint_update(Context *cx, const char *directory, const Snapshot *snapshot, ObjectId last_id, uint64_t since)
{
    Store store = {cx, path_join(cx, directory, CHECKPOINT_FILE)};
    bool saved = store_open(&store) && save(&store, snapshot, last_id, since);
    store_close(&store);
    return saved;
}

static bool check_version(Store *store)
{
    sqlite3_stmt *query = prepare(store, "PRAGMA user_version");
    if (!query || !next_row(store, query))
        return false;
    int version = sqlite3_column_int(query, 0);
    return version <= CATALOG_FORMAT_VERSION ||
           reject(store->cx, SQLSTATE_NOT_SUPPORTED, "%s has catalog format version %d, and this Ashlar reads up to %d",
                  store->path, version, CATALOG_FORMAT_VERSION);
}

static bool load_objects(Store *store, Replay *replay, Snapshot *draft, ObjectId *last_id)
{
    sqlite3_stmt *query = prepare(store, "SELECT id, checksum, record FROM objects ORDER BY id");
    uint64_t expected = UINT64_MAX, loaded = 0;
    while (query && next_row(store, query)) {
        ObjectId id = (ObjectId)sqlite3_column_int64(query, 0);
        Decoder in = {{sqlite3_column_blob(query, 2)}};
        in.rest.length = (size_t)sqlite3_column_bytes(query, 2);
        if (sqlite3_column_int64(query, 1) != checksum_of(id, in.rest))
            return reject(store->cx, SQLSTATE_DATA_DAMAGED, "%s is damaged: a checksum does not match", store->path);
        if (id == SUMMARY_ID) {
            draft->commit = decode_number(&in);
            *last_id = decode_number(&in);
            expected = decode_number(&in);
        } else if (record_apply(store->cx, replay, store->path, &in, draft, id)) {
            loaded++;
        } else {
            return false;
        }
    }
    if (loaded != expected)
        return reject(store->cx, SQLSTATE_DATA_DAMAGED, "%s is damaged: objects are missing", store->path);
    return !failed(store->cx);
}

bool checkpoint_load(Context *cx, const char *directory, Replay *replay, Snapshot *draft, ObjectId *last_id)
{
    Store store = {cx, path_join(cx, directory, CHECKPOINT_FILE)};
    bool loaded = store_open(&store) && check_version(&store) && load_objects(&store, replay, draft, last_id);
    store_close(&store);
    return loaded;
}
