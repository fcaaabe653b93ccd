#include "service/build/sink.h"

#include "base/pool.h"
#include "service/build/dense_groups.h"
#include "service/small_plan.h"
#include "storage/part_writer.h"

typedef struct Sink {
    Context *keeper;
    Database *database;
    const PiecePlan *plan;
    PartWriter *writer;
    ptrdiff_t count_column; /* among the stored ones; -1 in a table index */
    WrittenPiece *pieces;
    size_t current;
    Arena scratch;
} Sink;

static bool take_part(Context *cx, void *argument, Part *part)
{
    Sink *sink = argument;
    part = sink->database ? database_store_part(cx, sink->database, part) : part;
    if (!part)
        return false;
    /* An index's rows have no commit of their own, and 0 would say that the part stores them. */
    if (part_release_with(sink->keeper, part))
        list_push(sink->keeper, &sink->pieces[sink->current].parts, (PartRef){part, .commit = 1});
    return context_take_error(cx, sink->keeper);
}

static bool append_run(Context *cx, Sink *sink, const Batch *batch, size_t first, size_t end)
{
    size_t count = sink->plan->stored.count;
    Vector columns[2 * MODEL_MAX_FIELDS];
    for (size_t i = 0; i < count; i++)
        columns[i] = vector_slice(batch->columns[sink->plan->is_numbered + i], first);
    for (size_t row = 0; row < end - first; row++)
        sink->pieces[sink->current].source_rows +=
            sink->count_column < 0 ? 1 : (uint64_t)vector_get(&columns[sink->count_column], row).integer;
    return part_writer_append(cx, sink->writer, &(Batch){columns, count, end - first});
}

static size_t region_of_row(const Sink *sink, const Batch *batch, size_t row)
{
    return sink->plan->is_numbered ? (size_t)vector_get(&batch->columns[0], row).integer : 0;
}

static bool append_batch(Context *cx, Sink *sink, const Batch *batch)
{
    for (size_t first = 0, end; first < batch->count; first = end) {
        size_t region = region_of_row(sink, batch, first);
        for (end = batch->count; region_of_row(sink, batch, end - 1) != region;)
            end--;
        if (region != sink->current && !part_writer_flush(cx, sink->writer))
            return false;
        sink->current = region;
        if (!append_run(cx, sink, batch, first, end))
            return false;
    }
    return true;
}

static bool decode_and_append(Context *cx, Sink *sink, const Batch *batch)
{
    const KeyCode *code = sink->plan->code;
    if (!code)
        return append_batch(cx, sink, batch);
    Vector columns[MODEL_MAX_FIELDS + 1];
    memcpy(columns + code->digits.count, batch->columns + 1, (batch->column_count - 1) * sizeof(Vector));
    arena_reset(&sink->scratch);
    return key_code_decode(cx, &sink->scratch, code, &batch->columns[0], batch->count, columns) &&
           append_batch(cx, sink, &(Batch){columns, code->digits.count + batch->column_count - 1, batch->count});
}

static Physical physical_of_stored(const PiecePlan *plan, size_t stored)
{
    size_t place = plan->is_numbered + stored, digits = plan->code ? plan->code->digits.count : 0;
    if (place < digits)
        return plan->code->digits.items[place]->dictionary.id ? PHYSICAL_STRING : PHYSICAL_INT64;
    return physical_of(plan->rel->columns.items[digits ? place - digits + 1 : place].type);
}

static bool open_writer(Context *cx, Sink *sink, const ModelIndex *index, size_t part_rows)
{
    const PiecePlan *plan = sink->plan;
    Physical *physicals = arena_array(cx, Physical, plan->stored.count);
    if (!physicals)
        return false;
    for (size_t i = 0; i < plan->stored.count; i++) {
        physicals[i] = physical_of_stored(plan, i);
        if (plan->stored.items[i] == field_column(ROW_COUNT_FIELD))
            sink->count_column = (ptrdiff_t)i;
    }
    PartLayout layout = {plan->stored.items,     physicals,        plan->stored.count, all_rows, index->order.count,
                         .part_rows = part_rows, .is_sorted = true};
    sink->writer = part_writer_new(cx, &layout, take_part, sink);
    return sink->writer != NULL;
}

bool write_pieces(Context *work, Context *keeper, Database *database, const ModelIndex *index, const PiecePlan *plan,
                  WrittenPiece *pieces)
{
    Sink sink = {keeper, database, plan, .count_column = -1, .pieces = pieces};
    Execution *execution = open_writer(work, &sink, index, PART_TARGET_ROWS)
                               ? execute_logical_plan(work, plan->snapshot, plan->rel)
                               : NULL;
    Batch batch;
    for (bool goes_on = execution != NULL; goes_on;)
        goes_on = execution_next(execution, &batch) && batch.count && decode_and_append(work, &sink, &batch);
    arena_free(&sink.scratch);
    return !failed(work) && part_writer_flush(work, sink.writer);
}

/* Writes one range of dense groups. Its parts wait in a context of its own, since the keeper is for one thread. */
typedef struct RangeWriter {
    Context holder;
    WrittenPiece *pieces;
} RangeWriter;

typedef struct DenseWriter {
    Sink pattern;
    const ModelIndex *index;
    const DenseGroups *groups;
    CodeRangeList ranges;
    RangeWriter *writers;
} DenseWriter;

static size_t region_count(const PiecePlan *plan)
{
    return plan->is_numbered ? (size_t)plan->code->digits.items[0]->places - 1 : 1;
}

static bool write_range(Context *cx, void *argument, size_t item, size_t lane)
{
    (void)lane;
    const DenseWriter *dense = argument;
    RangeWriter *own = &dense->writers[item];
    Sink sink = dense->pattern;
    sink.keeper = &own->holder;
    sink.pieces = own->pieces;
    Arena arena = sink.scratch;
    Batch batch;
    /* A range may run a little past the usual size, and is still one part. */
    bool goes_on = open_writer(cx, &sink, dense->index, 2 * (size_t)PART_TARGET_ROWS);
    for (CodeRange range = dense->ranges.items[item]; goes_on && range.first < range.end; arena_reset(&arena))
        goes_on = context_check(cx) && dense_groups_read(cx, &arena, dense->groups, &range, &batch) &&
                  (batch.count == 0 || decode_and_append(cx, &sink, &batch));
    arena_free(&arena);
    arena_free(&sink.scratch);
    return goes_on && part_writer_flush(cx, sink.writer);
}

static void hand_over(Context *keeper, const WrittenPiece *from, WrittenPiece *to)
{
    to->source_rows += from->source_rows;
    for (size_t i = 0; i < from->parts.count; i++)
        if (part_release_with(keeper, part_retain(from->parts.items[i].part)))
            list_push(keeper, &to->parts, from->parts.items[i]);
}

bool write_pieces_densely(Context *work, Context *keeper, Database *database, const ModelIndex *index,
                          const PiecePlan *plan, size_t copies, WrittenPiece *pieces)
{
    DenseWriter dense = {{NULL, database, plan, .scratch = {.budget = work->arena.budget}}, index};
    dense.groups = dense_groups_fill(work, plan, copies, &dense.ranges);
    dense.writers = arena_array(work, RangeWriter, dense.ranges.count);
    if (failed(work))
        return false;
    for (size_t i = 0; i < dense.ranges.count; i++) {
        context_init_child(&dense.writers[i].holder, work);
        dense.writers[i].pieces = arena_array(work, WrittenPiece, region_count(plan));
    }
    bool is_written = !failed(work) && parallel_for(work, dense.ranges.count, write_range, &dense);
    for (size_t i = 0; i < dense.ranges.count; i++) {
        for (size_t region = 0; is_written && region < region_count(plan); region++)
            hand_over(keeper, &dense.writers[i].pieces[region], &pieces[region]);
        context_free(&dense.writers[i].holder);
    }
    return context_take_error(work, keeper) && is_written;
}
