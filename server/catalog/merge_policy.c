/* Which parts to merge. Once there are enough of a kind, the newest are taken, and older ones for as long as each is
 * not much larger than those taken so far. A row is thus rewritten O(log n) times, and parts stay few. */
#include "catalog/merge.h"
#include "storage/part_writer.h"

enum {
    SMALL_PART_ROWS = 4096,
    LARGEST_MERGE_BYTES = 128 << 20, /* as stored */
    LARGEST_MERGE_CELLS = 20 << 20,
    FEWEST_MERGED = 4,
    GROWTH_FACTOR = 3,
    DELETED_SHARE_TO_REWRITE = 5 /* a fifth */
};

static const size_t parts_before_merging[] = {[MERGE_OWN] = 12, [MERGE_SMALL] = 10, [MERGE_LARGE] = 6, [MERGE_ALL] = 2};

typedef struct Size {
    size_t rows, bytes;
} Size;

static Size size_of(const Entry *entry, size_t position)
{
    return (Size){entry_live_rows(entry, position), part_byte_count(entry->object.parts.items[position].part)};
}

static Size largest_merge(const Entry *entry)
{
    return (Size){MIN(PART_TARGET_ROWS, LARGEST_MERGE_CELLS / (entry->table.columns.count + 1)), LARGEST_MERGE_BYTES};
}

static bool is_of_kind(const Entry *entry, size_t position, MergeKind kind)
{
    const PartRef *ref = &entry->object.parts.items[position];
    if (ref->commit == COMMIT_PENDING || kind == MERGE_OWN)
        return ref->commit == COMMIT_PENDING && kind == MERGE_OWN;
    bool is_small = !part_path(ref->part) && part_row_count(ref->part) < SMALL_PART_ROWS;
    return kind == MERGE_ALL || is_small == (kind == MERGE_SMALL);
}

/* Any two candidates fit in one merge. */
static bool is_candidate(const Entry *entry, size_t position, MergeKind kind)
{
    Size size = size_of(entry, position), limit = largest_merge(entry);
    return size.rows > 0 && size.rows <= limit.rows / 2 && size.bytes <= limit.bytes / 2 &&
           is_of_kind(entry, position, kind);
}

static bool choose_run(const Entry *entry, MergeKind kind, MergePlan *plan)
{
    size_t candidates = 0;
    for (size_t i = 0; i < entry->object.parts.count; i++)
        candidates += is_candidate(entry, i, kind);
    if (candidates < parts_before_merging[kind])
        return false;
    Size total = {0}, limit = largest_merge(entry);
    size_t first = MERGE_MAX_PARTS;
    for (size_t i = entry->object.parts.count; i-- > 0 && first > 0;) {
        if (!is_candidate(entry, i, kind))
            continue;
        Size size = size_of(entry, i);
        bool is_outsize = MERGE_MAX_PARTS - first >= FEWEST_MERGED && size.rows > GROWTH_FACTOR * total.rows;
        total = (Size){total.rows + size.rows, total.bytes + size.bytes};
        if ((is_outsize && kind != MERGE_ALL) || total.rows > limit.rows || total.bytes > limit.bytes)
            break;
        plan->parts[--first] = i;
    }
    plan->count = MERGE_MAX_PARTS - first;
    memmove(plan->parts, plan->parts + first, plan->count * sizeof *plan->parts);
    return true;
}

static bool choose_thinned(const Entry *entry, MergeKind kind, MergePlan *plan)
{
    for (size_t i = 0; i < entry->object.parts.count; i++) {
        const PartRef *ref = &entry->object.parts.items[i];
        bool is_thin = ref->deleted_count * DELETED_SHARE_TO_REWRITE >= part_row_count(ref->part);
        if (ref->deleted_count > 0 && (is_thin || kind == MERGE_ALL) && is_of_kind(entry, i, kind)) {
            plan->parts[0] = i;
            plan->count = 1;
            return true;
        }
    }
    return false;
}

bool merge_choose(const Entry *entry, MergeKind kind, MergePlan *plan)
{
    if (entry->object.kind != OBJECT_TABLE)
        return false;
    return choose_run(entry, kind, plan) || (kind >= MERGE_LARGE && choose_thinned(entry, kind, plan));
}
