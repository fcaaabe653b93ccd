/* Builds the pieces that targets lack, the widest indexes first. A piece comes from the smallest piece of its segment
 * that has all its fields. An index with no such parent takes one pass over the tables, for all its segments. */
#include "service/build/dense_groups.h"
#include "service/build/key_code.h"
#include "service/build/sink.h"

#include <stdlib.h>

static bool lacks_piece(const Build *build, const Target *target, const ModelIndex *index)
{
    bool takes_new_indexes = build->request.kind == BUILD_MISSING || build->request.kind == BUILD_AGAIN;
    return target->is_asked && !segment_piece(&target->segment, index->id) &&
           (takes_new_indexes || segment_piece(target->follows, index->id));
}

static bool add_piece(Build *build, Target *target, const ModelIndex *index, const WrittenPiece *piece,
                      FieldList marked)
{
    if (marked.count)
        marked = (FieldList){arena_copy(build->cx, marked.items, marked.count, sizeof(FieldId)), marked.count};
    target->is_changed = true;
    return !failed(build->cx) && segment_add_piece(build->cx, &target->segment, index->id, piece->parts, marked);
}

static bool build_from_scan(Build *build, const ModelIndex *index, IndexScan *source, Target *target)
{
    Context work;
    context_init_child(&work, build->cx);
    PiecePlan plan = {0};
    WrittenPiece piece = {0};
    if (!source->parts.count || (plan_piece_from_scan(&work, source, index, &plan) &&
                                 write_pieces(&work, build->cx, build->database, index, &plan, &piece)))
        add_piece(build, target, index, &piece, plan.marked);
    return context_end_child(build->cx, &work);
}

bool build_merge_piece(Build *build, const ModelIndex *index, TargetList sources, Target *target)
{
    IndexScan scan = {build->model};
    for (size_t i = 0; i < sources.count; i++) {
        const Segment *segment = &sources.items[i]->segment;
        if (!index_scan_add_piece(build->cx, &scan, segment, segment_piece(segment, index->id)))
            return false;
    }
    return build_from_scan(build, index, &scan, target);
}

static bool pass_over_tables(Build *build, Context *work, const ModelIndex *index, TargetList targets, bool mark_errors)
{
    PiecePlan plan;
    WrittenPiece *pieces = arena_array(work, WrittenPiece, targets.count);
    RegionList regions = target_regions(work, targets);
    const KeyCode *code = mark_errors || build->external ? NULL : build_key_code(work, build, index, targets);
    if (failed(work) ||
        !plan_pieces_from_tables(work, build->snapshot, build->model, index, regions, code, mark_errors, &plan))
        return false;
    size_t copies = dense_copies(work, &plan, target_fact_rows(targets));
    if (copies ? !write_pieces_densely(work, build->cx, build->database, index, &plan, copies, pieces)
               : !write_pieces(work, build->cx, build->database, index, &plan, pieces))
        return false;
    for (size_t i = 0; i < targets.count; i++) {
        targets.items[i]->joined_rows = pieces[i].source_rows;
        add_piece(build, targets.items[i], index, &pieces[i], plan.marked);
    }
    return true;
}

/* Marking errors takes time, so it is tried only once there has been one. */
static bool build_from_tables(Build *build, const ModelIndex *index, TargetList targets)
{
    Context work;
    context_init_child(&work, build->cx);
    if (!pass_over_tables(build, &work, index, targets, false) && failed_on_data(&work)) {
        context_free(&work);
        context_init_child(&work, build->cx);
        pass_over_tables(build, &work, index, targets, true);
    }
    return context_end_child(build->cx, &work);
}

static bool build_index(Build *build, const ModelIndex *index)
{
    TargetList from_tables = {0};
    for (size_t i = 0; i < build->targets.count && !failed(build->cx) && context_check(build->cx); i++) {
        Target *target = build->targets.items[i];
        if (!lacks_piece(build, target, index))
            continue;
        const Piece *parent = smallest_parent(build->model, &target->segment, index);
        IndexScan source = {build->model};
        /* A source gets one segment at a time, so that it can prune its partitions and no statement grows too large. */
        if (!parent && target->segment.fact_rows && table_is_external(build->fact))
            build->progress->done += build_from_tables(build, index, (TargetList){&target, 1});
        else if (!parent && target->segment.fact_rows)
            list_push(build->cx, &from_tables, target);
        else if ((!parent || index_scan_add_piece(build->cx, &source, &target->segment, parent)) &&
                 build_from_scan(build, index, &source, target))
            build->progress->done++;
    }
    if (failed(build->cx) || (from_tables.count && !build_from_tables(build, index, from_tables)))
        return false;
    build->progress->done += from_tables.count;
    return true;
}

static size_t field_count(const ModelIndex *index)
{
    size_t count = 0;
    for (size_t i = 0; i < FIELD_SET_WORDS; i++)
        count += (size_t)__builtin_popcountll(index->fields.words[i]);
    return count;
}

static int compare_widest_first(const void *a, const void *b)
{
    size_t first = field_count(*(const ModelIndex *const *)a), second = field_count(*(const ModelIndex *const *)b);
    return (first < second) - (first > second);
}

bool build_pieces(Build *build)
{
    LIST(const ModelIndex *) lacking = {0};
    for (size_t i = 0; i < build->model->indexes.count; i++) {
        size_t pieces = 0;
        for (size_t j = 0; j < build->targets.count; j++)
            pieces += lacks_piece(build, build->targets.items[j], &build->model->indexes.items[i]);
        if (pieces)
            list_push(build->cx, &lacking, &build->model->indexes.items[i]);
        build->progress->total += pieces;
    }
    if (lacking.count)
        qsort(lacking.items, lacking.count, sizeof(const ModelIndex *), compare_widest_first);
    for (size_t i = 0; i < lacking.count; i++)
        if (!build_index(build, lacking.items[i]))
            return false;
    return !failed(build->cx);
}
