#include "catalog/history.h"

typedef struct Event {
    Counted counted;
    uint64_t commit; /* the latest of those that it stands for */
    Deletion deletion;
} Event;

struct History {
    Counted counted;
    size_t count;
    Event *events[HISTORY_LENGTH + 1];
};

static void release_history(void *self)
{
    History *history = self;
    for (size_t i = 0; i < history->count; i++)
        counted_release(history->events[i]);
}

static const ValueBounds *bounds_of(const Deletion *deletion, StoredColumnId column)
{
    for (size_t i = 0; i < deletion->column_count; i++)
        if (deletion->columns[i].column == column)
            return &deletion->columns[i];
    return NULL;
}

static void unite(const Deletion *a, const Deletion *b, Deletion *both)
{
    both->first_written = MIN(a->first_written, b->first_written);
    both->last_written = MAX(a->last_written, b->last_written);
    for (size_t i = 0; i < a->column_count; i++) {
        const ValueBounds *left = &a->columns[i], *right = bounds_of(b, left->column);
        if (right)
            both->columns[both->column_count++] =
                (ValueBounds){left->column, left->has_nulls || right->has_nulls, MIN(left->low, right->low),
                              MAX(left->high, right->high)};
    }
}

static bool merge_with_next(Context *cx, History *history, size_t first)
{
    Event **events = history->events + first;
    Event *merged = counted_new(cx, sizeof *merged, NULL);
    if (!merged)
        return false;
    merged->commit = events[1]->commit;
    unite(&events[0]->deletion, &events[1]->deletion, &merged->deletion);
    counted_release(events[0]);
    counted_release(events[1]);
    events[0] = merged;
    history->count--;
    memmove((void *)(events + 1), (void *)(events + 2), (history->count - first - 1) * sizeof(Event *));
    return true;
}

/* The pair that spans the fewest commits for its age. The newest event stays apart. */
static size_t cheapest_pair(const History *history)
{
    uint64_t now = history->events[history->count - 1]->commit;
    size_t best = 0;
    double least = 0;
    for (size_t i = 0; i + 2 < history->count; i++) {
        uint64_t start = i ? history->events[i - 1]->commit : 0, end = history->events[i + 1]->commit;
        double cost = (double)(end - start) / (double)(now - end + 1);
        if (i == 0 || cost < least) {
            best = i;
            least = cost;
        }
    }
    return best;
}

static bool append(Context *cx, History *history, uint64_t commit, const Deletion *deletion)
{
    Event *event = counted_new(cx, sizeof *event, NULL);
    if (!event)
        return false;
    event->commit = commit;
    event->deletion = *deletion;
    history->events[history->count++] = event;
    if (history->count > 1 && history->events[history->count - 2]->commit == commit)
        return merge_with_next(cx, history, history->count - 2);
    return history->count <= HISTORY_LENGTH || merge_with_next(cx, history, cheapest_pair(history));
}

bool history_add(Context *cx, History **history, uint64_t commit, const Deletion *deletion)
{
    History *old = *history, *longer = counted_new(cx, sizeof *longer, release_history);
    if (!longer)
        return false;
    for (; old && longer->count < old->count; longer->count++)
        longer->events[longer->count] = counted_retain(old->events[longer->count]);
    bool added = append(cx, longer, commit, deletion);
    counted_release(added ? old : longer);
    *history = added ? longer : old;
    return added;
}

const Deletion *history_pending(const History *history)
{
    const Event *last = history ? history->events[history->count - 1] : NULL;
    return last && last->commit == COMMIT_PENDING ? &last->deletion : NULL;
}

static bool overlaps(const Deletion *deletion, const RowRegion *region)
{
    if (deletion->first_written > region->last_commit || deletion->last_written < region->first_commit)
        return false;
    const ValueBounds *bounds = bounds_of(deletion, region->column);
    return !bounds || (bounds->has_nulls && region->with_nulls) ||
           MAX(bounds->low, region->low) <= MIN(bounds->high, region->high);
}

static size_t first_after(const History *history, uint64_t commit)
{
    size_t first = history->count;
    while (first > 0 && history->events[first - 1]->commit > commit)
        first--;
    return first;
}

bool history_touches(const History *history, uint64_t since, const RowRegion *region)
{
    if (!history)
        return false;
    for (size_t i = first_after(history, since); i < history->count; i++)
        if (overlaps(&history->events[i]->deletion, region))
            return true;
    return false;
}

static void encode_event(Encoder *out, const Event *event)
{
    const Deletion *deletion = &event->deletion;
    encode_number(out, event->commit);
    encode_number(out, deletion->first_written);
    encode_number(out, deletion->last_written);
    encode_number(out, deletion->column_count);
    for (size_t i = 0; i < deletion->column_count; i++) {
        encode_number(out, deletion->columns[i].column);
        encode_number(out, deletion->columns[i].has_nulls);
        encode_signed(out, deletion->columns[i].low);
        encode_signed(out, deletion->columns[i].high);
    }
}

void history_encode(Encoder *out, const History *history, uint64_t since)
{
    size_t end = history ? history->count : 0, first = history ? first_after(history, since) : 0;
    encode_number(out, end - first);
    for (size_t i = first; i < end; i++)
        encode_event(out, history->events[i]);
}

static bool decode_event(Context *cx, Decoder *in, History **history)
{
    uint64_t commit = decode_number(in);
    Deletion deletion = {.first_written = decode_number(in)};
    deletion.last_written = decode_number(in);
    size_t count = decode_count(in);
    in->is_damaged |= count > DELETION_MAX_COLUMNS;
    deletion.column_count = MIN(count, DELETION_MAX_COLUMNS);
    for (size_t i = 0; i < deletion.column_count; i++) {
        ValueBounds *bounds = &deletion.columns[i];
        bounds->column = (StoredColumnId)decode_number(in);
        bounds->has_nulls = decode_number(in);
        bounds->low = decode_signed(in);
        bounds->high = decode_signed(in);
    }
    return history_add(cx, history, commit, &deletion);
}

bool history_decode(Context *cx, Decoder *in, History **history)
{
    for (size_t count = decode_count(in); count > 0; count--)
        if (!decode_event(cx, in, history))
            return false;
    return true;
}
