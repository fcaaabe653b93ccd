/* What a build establishes from the data: how many rows a segment covers, what holds of its joins, and whether a write
 * that might have touched it did. */
#include "cube/proof_plan.h"
#include "service/build/state.h"
#include "service/small_plan.h"

static RoleSet lookup_roles(const Model *model)
{
    return (~(RoleSet)0 >> (MODEL_MAX_TABLES - model->tables.count)) & ~role_bit(FACT_ROLE);
}

void build_recall_unique_keys(Build *build)
{
    for (size_t i = 0; i < build->old.count && build->request.kind != BUILD_AGAIN; i++) {
        const Segment *segment = &build->old.items[i];
        RoleSet unchanged = ~segment_changed_roles(build->snapshot, build->model, segment) & ~build->external;
        build->checked_unique |= unchanged;
        build->known_unique |= unchanged & segment->unique;
    }
}

/* Those of the roles whose keys are unique now. A failure is left in the context. */
static RoleSet unique_among(Build *build, RoleSet roles)
{
    for (size_t role = FACT_ROLE + 1; role < build->model->tables.count; role++) {
        if (!(roles & ~build->checked_unique & role_bit(role)))
            continue;
        ModelRows rows;
        ValueRows repeated = {0};
        if (!model_joins_on_primary_key(build->model, role, model_table(build->snapshot, build->model, role)) &&
            (!model_rows_open(build->cx, build->snapshot, build->model, &rows) ||
             !run_small_plan(build->cx, build->snapshot, plan_repeated_key(&rows, role), &repeated)))
            return 0;
        build->checked_unique |= role_bit(role);
        build->known_unique |= repeated.row_count ? 0 : role_bit(role);
    }
    return roles & build->known_unique;
}

/* The rows of the fact table in each region. */
static uint64_t *count_rows(const Build *build, RegionList regions)
{
    Context *cx = build->cx;
    uint64_t *counts = arena_array(cx, uint64_t, regions.count);
    RegionList outside = {0};
    RowRegion all = region_with_commits(model_whole_region(build->model), 0, build->fact->last_append);
    if (failed(cx) || !regions.count || !regions_subtract(cx, all, regions, &outside))
        return failed(cx) ? NULL : counts;
    if (regions.count == 1 && !outside.count && !table_is_external(build->fact)) {
        counts[0] = build->fact->row_count;
        return counts;
    }
    ModelRows rows;
    ValueRows found;
    if (!model_rows_open(cx, build->snapshot, build->model, &rows) ||
        !run_small_plan(cx, build->snapshot, plan_row_counts(&rows, regions), &found))
        return NULL;
    for (size_t i = 0; i < found.row_count; i++)
        counts[value_row(&found, i)[0].integer] = (uint64_t)value_row(&found, i)[1].integer;
    return counts;
}

/* Rows that were only added to a lookup table cannot touch a segment that has no orphan, unless they repeat a key. */
static bool lookups_are_harmless(Build *build, const Segment *segment, RoleSet changed)
{
    for (size_t role = FACT_ROLE + 1; role < build->model->tables.count; role++)
        if ((changed & role_bit(role)) &&
            model_table(build->snapshot, build->model, role)->last_delete > segment->read_at)
            return false;
    return !(changed & ~segment->matched) && unique_among(build, changed) == changed;
}

/* A region of the fact table only ever loses rows, so it is unchanged if it has as many as it had. */
bool build_revalidate(Build *build)
{
    LIST(Segment *) doubted = {0};
    RegionList regions = {0};
    build_recall_unique_keys(build);
    for (size_t i = 0; i < build->old.count && build->request.kind != BUILD_AGAIN && build->request.kind != BUILD_DROP;
         i++) {
        Segment *segment = &build->old.items[i];
        RoleSet changed = segment_changed_roles(build->snapshot, build->model, segment);
        if (!changed || !lookups_are_harmless(build, segment, changed & ~role_bit(FACT_ROLE)))
            continue;
        if (!(changed & role_bit(FACT_ROLE)))
            segment->read_at = snapshot_commit(build->snapshot);
        else if (list_push(build->cx, &doubted, segment))
            list_push(build->cx, &regions, segment->region);
    }
    const uint64_t *counts = count_rows(build, regions);
    for (size_t i = 0; counts && i < doubted.count; i++)
        if (counts[i] == doubted.items[i]->fact_rows)
            doubted.items[i]->read_at = snapshot_commit(build->snapshot);
    return !failed(build->cx);
}

static TargetList new_targets(const Build *build)
{
    TargetList targets = {0};
    for (size_t i = 0; i < build->targets.count; i++)
        if (build->targets.items[i]->is_new)
            list_push(build->cx, &targets, build->targets.items[i]);
    return targets;
}

/* The commits of a new segment that has no rows go to the one before it. */
static void absorb_empty_targets(Build *build)
{
    size_t kept = 0;
    for (size_t i = 0; i < build->targets.count; i++) {
        Target *target = build->targets.items[i];
        if (!target->is_new || target->segment.fact_rows || !target->segment.region.first_commit || !kept) {
            build->targets.items[kept++] = target;
            continue;
        }
        Target *before = build->targets.items[kept - 1];
        before->segment.region.last_commit = target->segment.region.last_commit;
        before->segment.read_at = target->segment.read_at;
        before->is_changed = true;
    }
    build->targets.count = kept;
}

bool build_count_rows(Build *build)
{
    TargetList targets = new_targets(build);
    const uint64_t *counts = count_rows(build, target_regions(build->cx, targets));
    if (!counts)
        return false;
    for (size_t i = 0; i < targets.count; i++)
        targets.items[i]->segment.fact_rows = counts[i];
    absorb_empty_targets(build);
    return true;
}

/* If no join can multiply a row and all are inner, then none dropped a row if as many came out as went in. */
static bool count_proves_matches(const Build *build, const Target *target)
{
    bool has_left_join = false;
    for (size_t role = 0; role < build->model->tables.count; role++)
        has_left_join |= build->model->tables.items[role].is_left;
    return !target->segment.fact_rows || (!has_left_join && target->segment.unique == lookup_roles(build->model) &&
                                          target->joined_rows == target->segment.fact_rows);
}

static bool find_orphans(Build *build, TargetList targets)
{
    Context *cx = build->cx;
    ModelRows rows;
    ValueRows orphans;
    RegionList regions = target_regions(cx, targets);
    if (!model_rows_open(cx, build->snapshot, build->model, &rows) ||
        !run_small_plan(cx, build->snapshot, plan_orphans(&rows, regions), &orphans))
        return false;
    for (size_t i = 0; i < orphans.row_count; i++) {
        const Value *row = value_row(&orphans, i);
        for (size_t role = FACT_ROLE + 1; role < orphans.column_count; role++)
            if (row[role].integer)
                targets.items[row[0].integer]->segment.matched &= ~role_bit(role);
    }
    return true;
}

bool build_prove_joins(Build *build)
{
    RoleSet lookups = lookup_roles(build->model);
    TargetList targets = new_targets(build), doubted = {0};
    for (size_t i = 0; lookups && i < targets.count; i++) {
        targets.items[i]->segment.unique = unique_among(build, lookups);
        targets.items[i]->segment.matched = lookups;
        if (!count_proves_matches(build, targets.items[i]))
            list_push(build->cx, &doubted, targets.items[i]);
    }
    return !failed(build->cx) && (!doubted.count || find_orphans(build, doubted));
}
