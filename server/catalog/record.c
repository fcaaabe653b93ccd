#include "catalog/record.h"

#include "io/file.h"

typedef enum Change {
    CHANGE_DROP,
    CHANGE_ROWS,
    CHANGE_DEFINITION /* and rows */
} Change;

/* The new list of parts is spelled out as steps along the old one. */
typedef enum Step {
    STEP_KEEP, /* a run of parts, as they were */
    STEP_MARK, /* one part, with more rows deleted */
    STEP_ADD_FILE,
    STEP_ADD_BYTES
} Step;

static void encode_marks(Encoder *out, const Marks *before, const Marks *after)
{
    Context scratch;
    context_init(&scratch, NULL);
    RowSet added;
    if (marks_added(&scratch, before, after, &added)) {
        encode_number(out, added.count);
        for (size_t i = 0; i < added.count; i++)
            encode_number(out, added.rows[i] - (i ? added.rows[i - 1] : 0));
    }
    context_end_child(out->cx, &scratch);
}

static void encode_added(Encoder *out, Part *part, const Holding *holding)
{
    const char *path = part_path(part);
    String bytes;
    encode_number(out, path ? STEP_ADD_FILE : STEP_ADD_BYTES);
    if (path) {
        encode_number(out, path_number(path, PART_EXTENSION));
        encode_number(out, part_row_count(part));
        encode_number(out, part_byte_count(part));
    } else if (part_bytes(out->cx, part, &bytes)) {
        encode_bytes(out, bytes);
    }
    encode_number(out, holding->first_commit);
    encode_number(out, holding->last_commit);
    encode_marks(out, NULL, holding->marks);
}

/* The place, at or after `from`, that the part had before; -1 if it is new. */
static ptrdiff_t former_place(const Entry *before, size_t from, const PartRef *ref)
{
    for (size_t i = from; before && i < before->object.parts.count; i++)
        if (before->object.parts.items[i].part == ref->part && before->object.parts.items[i].commit == ref->commit)
            return (ptrdiff_t)i;
    return -1;
}

static size_t unchanged_run(const Entry *before, size_t old, const Entry *after, size_t new)
{
    size_t limit = MIN(before->object.parts.count - old, after->object.parts.count - new), run = 0;
    const PartRef *a = before->object.parts.items + old, *b = after->object.parts.items + new;
    while (run < limit && a[run].part == b[run].part && a[run].commit == b[run].commit &&
           a[run].deleted == b[run].deleted)
        run++;
    return run;
}

static void encode_parts(Encoder *out, const Entry *before, const Entry *after)
{
    encode_number(out, after->object.parts.count);
    for (size_t new = 0, next_old = 0; new < after->object.parts.count;) {
        const PartRef *ref = &after->object.parts.items[new];
        ptrdiff_t old = former_place(before, next_old, ref);
        if (old < 0) {
            encode_added(out, ref->part, &after->holdings[new ++]);
            continue;
        }
        size_t run = unchanged_run(before, (size_t)old, after, new);
        encode_number(out, run ? STEP_KEEP : STEP_MARK);
        encode_number(out, (size_t)old);
        if (run)
            encode_number(out, run);
        else
            encode_marks(out, before->holdings[old].marks, after->holdings[new].marks);
        new += MAX(run, 1);
        next_old = (size_t)old + MAX(run, 1);
    }
}

void record_encode(Encoder *out, const Entry *before, const Entry *after)
{
    if (!after) {
        encode_number(out, CHANGE_DROP);
        return;
    }
    bool is_redefined = !before || before->definition != after->definition;
    encode_number(out, is_redefined ? CHANGE_DEFINITION : CHANGE_ROWS);
    if (is_redefined)
        definition_encode(out, after->definition);
    encode_parts(out, before, after);
    encode_number(out, after->object.version);
    encode_number(out, after->table.version);
    encode_number(out, after->table.last_append);
    encode_number(out, after->table.last_delete);
    history_encode(out, after->history, before ? before->table.last_delete : 0);
}

typedef struct OpenFile {
    Counted counted;
    uint64_t number;
    Part *part;
} OpenFile;

/* Decoding one change. The functions below return false with no error when the input makes no sense. */
typedef struct Reading {
    Context *cx;
    Replay *replay;
    const char *source;
    Decoder *in;
    const Entry *before;
    Entry *after;
    size_t part_count; /* that it will have */
} Reading;

static void release_file(void *self)
{
    part_release(((OpenFile *)self)->part);
}

static int order_file(const void *number, const void *item)
{
    return compare_numbers(*(const uint64_t *)number, ((const OpenFile *)item)->number);
}

static Part *decode_file(Reading *reading)
{
    Context *cx = reading->cx;
    uint64_t number = decode_number(reading->in), rows = decode_choice(reading->in, PART_NO_ROW),
             bytes = decode_number(reading->in);
    if (reading->replay->cache)
        return part_cache_part(cx, reading->replay->cache, number, rows, bytes);
    TreeKey key = {order_file, &number};
    OpenFile *file = tree_find(reading->replay->files, key);
    if (file)
        return part_retain(file->part);
    const char *path = path_numbered(cx, reading->replay->parts_directory, number, PART_EXTENSION);
    file = path ? counted_defer(cx, counted_new(cx, sizeof *file, release_file)) : NULL;
    if (!file)
        return NULL;
    file->number = number;
    file->part = part_open(cx, path, rows, bytes);
    return file->part && tree_put(cx, &reading->replay->files, key, file, number) ? part_retain(file->part) : NULL;
}

/* For the part that was appended last. */
static bool decode_marks(Reading *reading)
{
    size_t position = reading->after->object.parts.count - 1;
    size_t rows = part_row_count(reading->after->object.parts.items[position].part);
    uint64_t row = 0;
    for (size_t count = decode_count(reading->in); count > 0; count--) {
        row += decode_number(reading->in);
        if (row >= rows || entry_is_deleted(reading->after, position, (uint32_t)row) ||
            !entry_delete_row(reading->cx, reading->after, position, (uint32_t)row))
            return false;
    }
    return true;
}

static bool decode_added(Reading *reading, Part *part)
{
    if (!part)
        return false;
    uint64_t first_commit = decode_number(reading->in), last_commit = decode_number(reading->in);
    entry_append(reading->after, part, holding_new(first_commit, last_commit));
    part_release(part);
    return decode_marks(reading);
}

static bool keep(Reading *reading, uint64_t first, uint64_t count)
{
    const Entry *before = reading->before;
    if (!before || first > before->object.parts.count || count > before->object.parts.count - first || count == 0 ||
        count > reading->part_count - reading->after->object.parts.count)
        return false;
    for (size_t i = first; i < first + count; i++)
        entry_append(reading->after, before->object.parts.items[i].part, before->holdings[i]);
    return true;
}

static bool decode_step(Reading *reading)
{
    Decoder *in = reading->in;
    uint64_t step = decode_number(in);
    if (step == STEP_ADD_FILE)
        return decode_added(reading, decode_file(reading));
    if (step == STEP_ADD_BYTES)
        return decode_added(reading, part_from_bytes(reading->cx, decode_bytes(in), reading->source));
    uint64_t first = decode_number(in);
    if (step == STEP_KEEP)
        return keep(reading, first, decode_number(in));
    return step == STEP_MARK && keep(reading, first, 1) && decode_marks(reading);
}

static bool decode_entry(Reading *reading, Definition *definition)
{
    Decoder *in = reading->in;
    size_t most_parts = (reading->before ? reading->before->object.parts.count : 0) + in->rest.length;
    reading->part_count = decode_choice(in, (unsigned)MIN(most_parts + 1, (size_t)UINT32_MAX));
    Entry *after = definition ? entry_new(reading->cx, definition, reading->before, reading->part_count) : NULL;
    if (!after)
        return false;
    reading->after = after;
    while (after->object.parts.count < reading->part_count)
        if (!decode_step(reading))
            return false;
    after->object.version = decode_number(in);
    after->table.version = decode_number(in);
    after->table.last_append = decode_number(in);
    after->table.last_delete = decode_number(in);
    return history_decode(reading->cx, in, &after->history) && !in->is_damaged;
}

bool record_apply(Context *cx, Replay *replay, const char *source, Decoder *in, Snapshot *draft, ObjectId id)
{
    uint64_t change = decode_number(in);
    if (change == CHANGE_DROP && !in->is_damaged)
        return draft_remove(cx, draft, id);
    Reading reading = {cx, replay, source, in, snapshot_entry(draft, id)};
    Definition *definition = reading.before ? reading.before->definition : NULL;
    if (change == CHANGE_DEFINITION)
        definition = counted_defer(cx, definition_decode(cx, in, id));
    if (!decode_entry(&reading, definition))
        return reject(cx, SQLSTATE_DATA_DAMAGED, "%s is damaged: a record cannot be read", source);
    reading.after->logged_at = draft->commit;
    return draft_put(cx, draft, reading.after);
}
