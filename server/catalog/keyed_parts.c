#include "catalog/keyed_parts.h"

#include "catalog/key_search.h"
#include "expr/expr_text.h"

/* `key` has a vector for each column of the key. */
static bool reject_duplicate(Context *cx, const WriteSpec *spec, int64_t number, const Vector *key, size_t row)
{
    const Table *table = spec->table;
    Buffer text = buffer_for(cx);
    for (size_t i = 0; i < table->key.count; i++) {
        const TableColumn *column = &table->columns.items[table->key.items[i]];
        buffer_printf(cx, &text, "%s%s = ", i ? ", " : "", column->name);
        value_write(&(ExprWriter){cx, &text, .brief = true}, column->type, vector_get(&key[i], row));
    }
    const char *description = buffer_finish_text(cx, &text);
    return description && reject(cx, SQLSTATE_CONSTRAINT_VIOLATION, "%s %lld: duplicate key in table \"%s\": %s",
                                 spec->row_word, (long long)number, table->name, description);
}

static bool reject_repeat(Context *cx, const WriteSpec *spec, int64_t number, const Vector *columns, size_t row)
{
    Vector *key = arena_array(cx, Vector, spec->table->key.count);
    for (size_t i = 0; key && i < spec->table->key.count; i++)
        key[i] = columns[spec->table->key.items[i]];
    return key && reject_duplicate(cx, spec, number, key, row);
}

static bool challenger_wins(const WriteSpec *spec, int64_t challenger, int64_t holder)
{
    return spec->mode == WRITE_UPSERT ? challenger >= holder : challenger < holder;
}

/* Leaves one row of each key in the sorted list. */
static bool drop_repeats(Context *cx, const WriteSpec *spec, SortOrder order, const ColumnStore *store, RowSet *sorted)
{
    const Vector *columns = store->columns, *lead = &columns[order.keys[0].column];
    const int64_t *numbers = columns[store->column_count - 1].integers;
    const int64_t *plain_lead = lead->physical == PHYSICAL_INT64 && !lead->nulls ? lead->integers : NULL;
    size_t kept = 1;
    for (size_t i = 1; i < sorted->count; i++) {
        uint32_t row = sorted->rows[i], *last = &sorted->rows[kept - 1];
        if ((plain_lead && plain_lead[row] != plain_lead[*last]) || compare_rows(order, columns, row, columns, *last))
            sorted->rows[kept++] = row;
        else if (spec->mode == WRITE_INSERT)
            return reject_repeat(cx, spec, MAX(numbers[row], numbers[*last]), columns, row);
        else if (challenger_wins(spec, numbers[row], numbers[*last]))
            *last = row;
    }
    sorted->count = kept;
    return true;
}

static bool is_identity(RowSet set)
{
    for (size_t i = 0; i < set.count; i++)
        if (set.rows[i] != i)
            return false;
    return true;
}

static Part *encode_rows(Context *cx, const TableLayout *layout, const ColumnStore *store, RowSet sorted)
{
    if (is_identity(sorted))
        return part_encode(cx, &layout->part, store->columns, sorted.count);
    Batch all = {store->columns, layout->part.column_count, store->count}, taken;
    if (!batch_take(cx, &cx->arena, &all, sorted.rows, sorted.count, &taken))
        return NULL;
    return part_encode(cx, &layout->part, taken.columns, sorted.count);
}

bool keyed_part_encode(Context *cx, const WriteSpec *spec, const TableLayout *layout, const ColumnStore *rows,
                       NewPart *encoded)
{
    *encoded = (NewPart){.numbers = scratch_array(cx, &cx->arena, int64_t, rows->count)};
    Context scratch;
    context_init_child(&scratch, cx);
    RowSet sorted = {scratch_array(&scratch, &scratch.arena, uint32_t, rows->count), rows->count};
    if (encoded->numbers && sorted.rows &&
        sort_rows(&scratch, rows->columns, layout->order, rows->count, sorted.rows) &&
        drop_repeats(&scratch, spec, layout->order, rows, &sorted)) {
        for (size_t i = 0; i < sorted.count; i++)
            encoded->numbers[i] = rows->columns[rows->column_count - 1].integers[sorted.rows[i]];
        encoded->part = encode_rows(&scratch, layout, rows, sorted);
    }
    context_free(&scratch);
    return context_take_error(cx, &scratch);
}

typedef struct Settling {
    const WriteSpec *spec;
    const NewPart *parts;
    Entry *entry;     /* its last part is the one being settled */
    size_t old_count; /* the parts that were there before the statement's */
    Arena scratch;
} Settling;

static bool settle_clash(Context *cx, Settling *settling, int64_t holder, const Vector *key, size_t key_row,
                         uint32_t row)
{
    size_t position = settling->entry->object.parts.count - 1, holder_part = address_part(holder);
    int64_t number = settling->parts[position - settling->old_count].numbers[row], holder_number = 0;
    if (holder_part >= settling->old_count)
        holder_number = settling->parts[holder_part - settling->old_count].numbers[address_row(holder)];
    if (settling->spec->mode == WRITE_INSERT)
        return reject_duplicate(cx, settling->spec, MAX(number, holder_number), key, key_row);
    if (challenger_wins(settling->spec, number, holder_number))
        return entry_delete_row(cx, settling->entry, holder_part, address_row(holder));
    return entry_delete_row(cx, settling->entry, position, row);
}

static bool settle_rows(Context *cx, Settling *settling, size_t first, size_t count)
{
    uint32_t rows[VECTOR_CAPACITY];
    int64_t holders[VECTOR_CAPACITY];
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(first + i);
    PartList others = settling->entry->object.parts;
    Part *part = others.items[--others.count].part;
    arena_reset(&settling->scratch);
    const Vector *key = read_keys(cx, &settling->scratch, settling->spec->table, part, rows, count);
    if (!key || !find_keys(cx, settling->spec->table, others, key, count, holders))
        return false;
    for (size_t i = 0; i < count; i++)
        if (holders[i] != NO_ADDRESS && !settle_clash(cx, settling, holders[i], key, i, rows[i]))
            return false;
    return context_check(cx);
}

bool keyed_parts_append(Context *cx, const WriteSpec *spec, const NewPart *parts, size_t count, const RowEdit *edit)
{
    Settling settling = {spec, parts, edit->after, edit->after->object.parts.count, {.budget = cx->arena.budget}};
    bool sound = true;
    for (size_t i = 0; i < count && sound; i++) {
        entry_append(edit->after, parts[i].part, holding_new(COMMIT_PENDING, COMMIT_PENDING));
        size_t rows = edit->after->object.parts.count > 1 ? part_row_count(parts[i].part) : 0;
        for (size_t first = 0; first < rows && sound; first += VECTOR_CAPACITY)
            sound = settle_rows(cx, &settling, first, MIN(rows - first, VECTOR_CAPACITY));
    }
    arena_free(&settling.scratch);
    return sound;
}
