#include "catalog/row_edit.h"

#include "catalog/key_search.h"
#include "catalog/merge.h"
#include "catalog/table_deleter.h"

bool row_edit_begin(Context *cx, Transaction *transaction, ObjectId table, size_t new_parts, RowEdit *edit)
{
    const Snapshot *view = transaction_view(cx, transaction);
    if (!view)
        return false;
    Entry *before = snapshot_entry(view, table);
    if (!before)
        return reject(cx, SQLSTATE_TABLE_NOT_FOUND, "the table has been dropped");
    if (table_is_external(&before->table))
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "external table \"%s\" takes only INSERT, UPDATE and DELETE",
                      before->table.name);
    *edit = (RowEdit){transaction, before, entry_copy(cx, before->definition, before, new_parts)};
    return edit->after;
}

static void track_columns(const Table *table, bool (*is_wanted)(Type), Deletion *deletion)
{
    for (size_t i = 0; i < table->columns.count && deletion->column_count < DELETION_MAX_COLUMNS; i++)
        if (is_wanted(table->columns.items[i].type))
            deletion->columns[deletion->column_count++] =
                (ValueBounds){table->columns.items[i].id, false, INT64_MAX, INT64_MIN};
}

static bool widen(Context *cx, const TableColumn *column, Part *part, RowSet rows, Arena *scratch, ValueBounds *bounds)
{
    for (size_t first = 0; first < rows.count; first += VECTOR_CAPACITY) {
        size_t count = MIN(rows.count - first, VECTOR_CAPACITY);
        Vector values;
        arena_reset(scratch);
        if (!read_column(cx, scratch, column, part, rows.rows + first, count, &values))
            return false;
        const uint8_t *nulls = vector_nulls(&values);
        for (size_t i = 0; i < count; i++) {
            bounds->has_nulls |= nulls[i];
            bounds->low = nulls[i] ? bounds->low : MIN(bounds->low, values.integers[i]);
            bounds->high = nulls[i] ? bounds->high : MAX(bounds->high, values.integers[i]);
        }
    }
    return true;
}

static bool bound_rows(Context *cx, const RowEdit *edit, size_t position, Arena *scratch, Deletion *deletion)
{
    static const TableColumn commit_column = {STORED_COLUMN_COMMIT, .type = {TYPE_BIGINT}};
    const Table *table = &edit->before->table;
    const PartRef *ref = &table->parts.items[position];
    RowSet rows;
    if (!marks_added(cx, edit->before->holdings[position].marks, edit->after->holdings[position].marks, &rows))
        return false;
    ValueBounds written = {.low = ref->commit ? (int64_t)ref->commit : INT64_MAX, .high = (int64_t)ref->commit};
    if (!ref->commit && !widen(cx, &commit_column, ref->part, rows, scratch, &written))
        return false;
    deletion->first_written = MIN(deletion->first_written, (uint64_t)written.low);
    deletion->last_written = MAX(deletion->last_written, (uint64_t)written.high);
    for (size_t i = 0; i < deletion->column_count; i++) {
        const TableColumn *column = &table->columns.items[table_column_by_id(table, deletion->columns[i].column)];
        if (!widen(cx, column, ref->part, rows, scratch, &deletion->columns[i]))
            return false;
    }
    return true;
}

static bool note_deletion(Context *cx, Entry *entry, const Deletion *deletion)
{
    entry->table.last_delete = COMMIT_PENDING;
    return history_add(cx, &entry->history, COMMIT_PENDING, deletion);
}

/* Rows that were never committed concern no index. */
static bool note_deleted_rows(Context *cx, const RowEdit *edit)
{
    const Table *table = &edit->before->table;
    Deletion deletion = {.first_written = UINT64_MAX};
    track_columns(table, type_is_datetime, &deletion);
    track_columns(table, type_is_integer, &deletion);
    Arena scratch = {.budget = cx->arena.budget};
    for (size_t i = 0; i < table->parts.count && !failed(cx); i++) {
        bool has_more_deleted = edit->after->holdings[i].marks != edit->before->holdings[i].marks;
        if (has_more_deleted && table->parts.items[i].commit != COMMIT_PENDING && context_check(cx))
            bound_rows(cx, edit, i, &scratch, &deletion);
    }
    arena_free(&scratch);
    return !failed(cx) && (deletion.last_written == 0 || note_deletion(cx, edit->after, &deletion));
}

bool row_edit_finish(Context *cx, const RowEdit *edit)
{
    Entry *after = edit->after;
    after->table.version = COMMIT_PENDING;
    if (after->object.parts.count > edit->before->object.parts.count)
        after->table.last_append = COMMIT_PENDING;
    return note_deleted_rows(cx, edit) && merge_own_parts(cx, transaction_database(edit->transaction), after) &&
           transaction_put_entry(cx, edit->transaction, after);
}

bool transaction_truncate(Context *cx, Transaction *transaction, ObjectId table)
{
    RowEdit edit;
    if (!row_edit_begin(cx, transaction, table, 0, &edit))
        return false;
    if (edit.before->table.row_count == 0)
        return true;
    while (edit.after->object.parts.count > 0)
        entry_remove(edit.after, edit.after->object.parts.count - 1);
    edit.after->table.version = COMMIT_PENDING;
    return note_deletion(cx, edit.after, &(Deletion){.last_written = transaction_current(cx, transaction)->commit}) &&
           transaction_put_entry(cx, transaction, edit.after);
}
