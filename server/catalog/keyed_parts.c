#include "catalog/keyed_parts.h"

#include "base/pool.h"
#include "catalog/key_search.h"
#include "expr/expr_text.h"

static const TableColumn number_column = {1, .type = {TYPE_BIGINT}};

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

static void encode_rows(Context *cx, const TableLayout *layout, const ColumnStore *store, RowSet sorted,
                        NewPart *encoded)
{
    Batch all = {store->columns, store->column_count, store->count}, taken = all;
    if (!is_identity(sorted) && !batch_take(cx, &cx->arena, &all, sorted.rows, sorted.count, &taken))
        return;
    PartLayout numbers = {&number_column.id, &(Physical){PHYSICAL_INT64}, 1};
    encoded->part = part_encode(cx, &layout->part, taken.columns, sorted.count);
    encoded->numbers = part_encode(cx, &numbers, &taken.columns[taken.column_count - 1], sorted.count);
}

bool keyed_part_encode(Context *cx, const WriteSpec *spec, const TableLayout *layout, const ColumnStore *rows,
                       NewPart *encoded)
{
    *encoded = (NewPart){0};
    Context scratch;
    context_init_child(&scratch, cx);
    RowSet sorted = {scratch_array(&scratch, &scratch.arena, uint32_t, rows->count), rows->count};
    if (sorted.rows && sort_rows(&scratch, rows->columns, layout->order, rows->count, sorted.rows) &&
        drop_repeats(&scratch, spec, layout->order, rows, &sorted))
        encode_rows(&scratch, layout, rows, sorted, encoded);
    return context_end_child(cx, &scratch);
}

/* The last of the entry's parts, against all the others. */
typedef struct Settling {
    const WriteSpec *spec;
    const NewPart *parts;
    size_t old_count; /* the parts that were there before the statement's */
    Entry *entry;
    size_t position;
    int64_t *holders; /* for each of its rows, the address of another with that key */
    Arena scratch;
} Settling;

static bool find_holders(Context *cx, void *argument, size_t item, size_t lane)
{
    (void)lane;
    const Settling *settling = argument;
    const Table *table = settling->spec->table;
    PartList others = {settling->entry->object.parts.items, settling->position};
    Part *part = others.items[settling->position].part;
    size_t first = item * VECTOR_CAPACITY, count = MIN(part_row_count(part) - first, VECTOR_CAPACITY);
    uint32_t rows[VECTOR_CAPACITY];
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(first + i);
    Arena scratch = {.budget = cx->arena.budget};
    const Vector *keys = read_keys(cx, &scratch, table, part, rows, count);
    bool found = keys && find_keys(cx, table, others, keys, count, settling->holders + first);
    arena_free(&scratch);
    return found && context_check(cx);
}

/* 0 for a row that was there before the statement, and on failure. */
static int64_t number_at(Context *cx, Settling *settling, int64_t address)
{
    size_t part = address_part(address);
    Vector number;
    arena_reset(&settling->scratch);
    bool is_read = part >= settling->old_count && read_column(cx, &settling->scratch, &number_column,
                                                              settling->parts[part - settling->old_count].numbers,
                                                              &(uint32_t){address_row(address)}, 1, &number);
    return is_read ? number.integers[0] : 0;
}

static bool settle_clash(Context *cx, Settling *settling, uint32_t row)
{
    const WriteSpec *spec = settling->spec;
    int64_t holder = settling->holders[row], challenger = address_of(settling->position, row);
    int64_t holder_number = number_at(cx, settling, holder);
    int64_t number = holder_number || spec->mode == WRITE_INSERT ? number_at(cx, settling, challenger) : 1;
    if (spec->mode == WRITE_INSERT) {
        Part *part = settling->entry->object.parts.items[settling->position].part;
        const Vector *key = read_keys(cx, &cx->arena, spec->table, part, &row, 1);
        return key && reject_duplicate(cx, spec, MAX(number, holder_number), key, 0);
    }
    int64_t loser = challenger_wins(spec, number, holder_number) ? holder : challenger;
    return !failed(cx) && entry_delete_row(cx, settling->entry, address_part(loser), address_row(loser));
}

static bool settle_part(Context *cx, Settling *settling, size_t rows)
{
    if (!parallel_for(cx, (rows + VECTOR_CAPACITY - 1) / VECTOR_CAPACITY, find_holders, settling))
        return false;
    for (uint32_t row = 0; row < rows; row++)
        if (settling->holders[row] != NO_ADDRESS && !settle_clash(cx, settling, row))
            return false;
    return true;
}

bool keyed_parts_append(Context *cx, const WriteSpec *spec, const NewPart *parts, size_t count, const RowEdit *edit)
{
    size_t most_rows = 0;
    for (size_t i = 0; i < count; i++)
        most_rows = MAX(most_rows, part_row_count(parts[i].part));
    Settling settling = {spec,
                         parts,
                         edit->after->object.parts.count,
                         edit->after,
                         .holders = scratch_array(cx, &cx->arena, int64_t, most_rows),
                         .scratch = {.budget = cx->arena.budget}};
    bool sound = settling.holders;
    for (size_t i = 0; i < count && sound; i++) {
        settling.position = settling.old_count + i;
        entry_append(edit->after, parts[i].part, holding_new(COMMIT_PENDING, COMMIT_PENDING));
        sound = settling.position == 0 || settle_part(cx, &settling, part_row_count(parts[i].part));
    }
    arena_free(&settling.scratch);
    return sound;
}
