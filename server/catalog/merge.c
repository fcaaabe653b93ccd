#include "catalog/merge.h"

#include "catalog/commit.h"
#include "catalog/key_search.h"
#include "catalog/table_layout.h"

typedef struct MergedPart {
    PartRef ref;
    Holding holding;
    RowSet live;
    uint32_t *places; /* of the live rows, in the merged part */
} MergedPart;

typedef struct Merge {
    const Table *table;
    TableLayout layout;
    MergedPart sources[MERGE_MAX_PARTS];
    size_t source_count;
    size_t rows;
    uint32_t *places; /* those of all the sources, end to end */
    Part *part;       /* the result */
    Holding holding;
    Relocation *relocation;
    bool is_overtaken;
} Merge;

/* Leaves the rows in the order of their sources. */
static bool list_rows(Context *cx, Merge *merge, const Entry *entry, const MergePlan *plan)
{
    uint64_t first_commit = UINT64_MAX, last_commit = 0;
    for (size_t i = 0; i < plan->count; i++) {
        MergedPart *source = &merge->sources[merge->source_count++];
        *source = (MergedPart){entry->object.parts.items[plan->parts[i]], entry->holdings[plan->parts[i]]};
        if (!marks_live_rows(cx, source->holding.marks, part_row_count(source->ref.part), &source->live))
            return false;
        merge->rows += source->live.count;
        first_commit = MIN(first_commit, source->holding.first_commit);
        last_commit = MAX(last_commit, source->holding.last_commit);
    }
    merge->holding = holding_new(first_commit, last_commit);
    merge->places = scratch_array(cx, &cx->arena, uint32_t, merge->rows);
    if (!merge->places)
        return false;
    for (uint32_t row = 0; row < merge->rows; row++)
        merge->places[row] = row;
    for (size_t i = 0, start = 0; i < merge->source_count; start += merge->sources[i++].live.count)
        merge->sources[i].places = merge->places + start;
    return true;
}

static bool gather_from(Context *cx, Arena *arena, const MergedPart *source, TableColumn column, Vector *out)
{
    if (column.id == STORED_COLUMN_COMMIT)
        column.missing = (Value){.integer = (int64_t)source->ref.commit};
    Vector values;
    if (!context_check(cx) ||
        !read_column(cx, arena, &column, source->ref.part, source->live.rows, source->live.count, &values))
        return false;
    vector_scatter(&values, source->places, source->live.count, out);
    return true;
}

/* One column of the merged part; the one past the table's last is the commit. */
static bool gather(Context *cx, const Merge *merge, size_t position, Vector *out)
{
    TableColumn column = {STORED_COLUMN_COMMIT, .type = type_of(TYPE_BIGINT)};
    if (position < merge->table->columns.count)
        column = merge->table->columns.items[position];
    Physical physical = physical_of(column.type);
    Arena scratch = {.budget = cx->arena.budget};
    bool sound = vector_new(cx, &cx->arena, physical, merge->rows, true, out);
    for (size_t i = 0; sound && i < merge->source_count; i++) {
        arena_reset(&scratch);
        sound = gather_from(cx, physical == PHYSICAL_STRING ? &cx->arena : &scratch, &merge->sources[i], column, out);
    }
    arena_free(&scratch);
    if (sound)
        vector_drop_unused_nulls(out, merge->rows);
    return sound;
}

static bool sort_places(Context *cx, Merge *merge)
{
    SortOrder order = merge->layout.order;
    Vector *columns = arena_array(cx, Vector, merge->table->columns.count);
    uint32_t *sorted = scratch_array(cx, &cx->arena, uint32_t, merge->rows);
    if (!columns || !sorted)
        return false;
    for (size_t i = 0; i < order.count; i++)
        if (!gather(cx, merge, order.keys[i].column, &columns[order.keys[i].column]))
            return false;
    if (!sort_rows(cx, columns, order, merge->rows, sorted))
        return false;
    for (uint32_t place = 0; place < merge->rows; place++)
        merge->places[sorted[place]] = place;
    return true;
}

static bool encode(Context *cx, Merge *merge)
{
    PartLayout layout = merge->layout.part;
    layout.column_count += merge->holding.first_commit != merge->holding.last_commit;
    Vector *columns = arena_array(cx, Vector, layout.column_count);
    for (size_t i = 0; columns && i < layout.column_count; i++)
        if (!gather(cx, merge, i, &columns[i]))
            return false;
    merge->part = columns ? part_encode(cx, &layout, columns, merge->rows) : NULL;
    return merge->part;
}

/* Runs a step whose memory is not needed afterwards. A merge that failed for want of memory would fail each time. */
static bool run_apart(Context *cx, bool (*step)(Context *, Merge *), Merge *merge)
{
    Context scratch;
    Budget budget;
    context_init_overflowing(&scratch, &budget, cx);
    step(&scratch, merge);
    return context_end_child(cx, &scratch);
}

static bool rewrite(Context *cx, Database *database, const Entry *entry, const MergePlan *plan, Merge *merge)
{
    merge->table = &entry->table;
    if (!table_layout(cx, merge->table, &merge->layout) || !list_rows(cx, merge, entry, plan))
        return false;
    bool must_sort = merge->source_count > 1 && merge->layout.order.count > 0;
    if ((must_sort && !run_apart(cx, sort_places, merge)) || !run_apart(cx, encode, merge))
        return false;
    merge->part = database_store_part(cx, database, merge->part);
    return merge->part;
}

/* Puts the merged part where the first source is, and returns that place. */
static size_t replace_sources(Entry *entry, const Merge *merge)
{
    size_t position = 0;
    for (size_t i = merge->source_count; i-- > 0;) {
        position = (size_t)entry_find(entry, merge->sources[i].holding.serial);
        entry_remove(entry, position);
    }
    entry_insert(entry, position, merge->part, merge->holding);
    return position;
}

bool merge_own_parts(Context *cx, Database *database, Entry *entry)
{
    for (MergePlan plan; !failed(cx) && merge_choose(entry, MERGE_OWN, &plan);) {
        Context scratch;
        context_init_child(&scratch, cx);
        Merge merge = {0};
        if (rewrite(&scratch, database, entry, &plan, &merge))
            replace_sources(entry, &merge);
        part_release(merge.part);
        context_end_child(cx, &scratch);
    }
    return !failed(cx);
}

static bool record_moves(Context *cx, Merge *merge)
{
    Relocation *relocation = merge->relocation = relocation_new(cx);
    MovedPart *moved = relocation ? scratch_array(cx, &relocation->arena, MovedPart, merge->source_count) : NULL;
    if (!moved)
        return false;
    for (size_t i = 0; i < merge->source_count; i++) {
        const MergedPart *source = &merge->sources[i];
        size_t rows = part_row_count(source->ref.part);
        moved[i] = (MovedPart){source->holding.serial, scratch_array(cx, &relocation->arena, uint32_t, rows)};
        if (!moved[i].new_rows)
            return false;
        memset(moved[i].new_rows, 0xFF, rows * sizeof(uint32_t)); /* PART_NO_ROW */
        for (size_t live = 0; live < source->live.count; live++)
            moved[i].new_rows[source->live.rows[live]] = source->places[live];
    }
    relocation->new_serial = merge->holding.serial;
    relocation->moved = moved;
    relocation->moved_count = merge->source_count;
    return true;
}

static bool carry_late_deletes(Context *cx, const Merge *merge, const Entry *latest, Entry *result, size_t position)
{
    for (size_t i = 0; i < merge->source_count; i++) {
        const Holding *then = &merge->sources[i].holding, *now = &latest->holdings[entry_find(latest, then->serial)];
        RowSet late;
        if (!marks_added(cx, then->marks, now->marks, &late))
            return false;
        for (size_t row = 0; row < late.count; row++)
            if (!entry_delete_row(cx, result, position, merge->relocation->moved[i].new_rows[late.rows[row]]))
                return false;
    }
    return true;
}

static bool build_commit(Context *cx, const Snapshot *head, Snapshot *draft, void *argument)
{
    Merge *merge = argument;
    const Entry *latest = snapshot_entry(head, merge->table->id);
    for (size_t i = 0; i < merge->source_count; i++)
        merge->is_overtaken |= !latest || entry_find(latest, merge->sources[i].holding.serial) < 0;
    Entry *result = latest && !merge->is_overtaken ? entry_copy(cx, latest->definition, latest, 0) : NULL;
    return result && carry_late_deletes(cx, merge, latest, result, replace_sources(result, merge)) &&
           draft_put(cx, draft, result);
}

bool merge_and_commit(Context *cx, Database *database, const Entry *entry, const MergePlan *plan, bool is_lazy)
{
    Context scratch;
    context_init_child(&scratch, cx);
    Merge merge = {0};
    bool committed =
        rewrite(&scratch, database, entry, plan, &merge) && record_moves(&scratch, &merge) &&
        commit_run(&scratch, database, &(Commit){build_commit, &merge, .relocation = merge.relocation, is_lazy});
    part_release(merge.part);
    relocation_release(merge.relocation);
    context_end_child(cx, &scratch);
    return committed || merge.is_overtaken;
}
