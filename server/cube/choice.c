#include "cube/choice.h"

#include "cube/implication.h"

#include <math.h>

/* Costs are in rows of an index. */
#define TABLE_ROW_COST 4.0
#define JOIN_COST 200.0
#define DIMENSION_COST 0.001 /* only breaks ties */
#define VALUE_SELECTIVITY 0.1
#define RANGE_SELECTIVITY 0.4

typedef LIST(FieldSet) FieldSets;

/* One model, laid over the star in one way. */
typedef struct Candidate {
    Context *cx;
    Chooser *chooser;
    const JoinMatch *match;
    const Table *fact;
    SegmentList segments;
    LIST(const Segment *) usable; /* fresh, with the proofs that the match needs, and within `wanted` */
    RoleSet unique, matched;      /* as all of those have proved */
    RoleSet external;
    RowRegion wanted;
    FieldSet fixed, ranged; /* the dimensions that conjuncts hold to some values, or to a range */
    double join_cost;
    /* What failures have taught, for each kind of index: one that fits has a field of each of these sets. */
    FieldSets lessons[2];
} Candidate;

static void note_miss(const Candidate *candidate, Miss miss)
{
    Miss *nearest = candidate->chooser->miss;
    miss.match = candidate->match;
    if (nearest && miss.kind > nearest->kind)
        *nearest = miss;
}

static void find_usable_segments(Candidate *candidate)
{
    const JoinMatch *match = candidate->match;
    candidate->unique = candidate->matched = ~(RoleSet)0;
    for (size_t i = 0; i < candidate->segments.count; i++) {
        const Segment *segment = &candidate->segments.items[i];
        if (!regions_share_values(&segment->region, &candidate->wanted) || !segment_has_proofs(segment, match) ||
            !segment_is_fresh(candidate->chooser->snapshot, match->model, segment))
            continue;
        list_push(candidate->cx, &candidate->usable, segment);
        candidate->unique &= segment->unique;
        candidate->matched &= segment->matched;
    }
}

static void find_restricted_dimensions(Candidate *candidate)
{
    ConjunctList conjuncts = candidate->match->remaining;
    for (size_t i = 0; i < conjuncts.count; i++) {
        Restriction restriction = conjunct_restriction(conjuncts.items[i].expr);
        if (restriction != RESTRICTS_NOTHING)
            find_dimension(candidate->match, conjuncts.items[i].expr->operands[0], &(FieldSet){0},
                           restriction == RESTRICTS_TO_RANGE ? &candidate->ranged : &candidate->fixed);
    }
}

static double cost_of_joining(OccurrenceList occurrences, OccurrenceSet skipped)
{
    double cost = 0;
    for (size_t i = 0; i < occurrences.count; i++)
        if (!(skipped & occurrence_bit(i)))
            cost +=
                JOIN_COST + (occurrences.items[i].table ? (double)table_expected_rows(occurrences.items[i].table) : 0);
    return cost;
}

/* The share of its rows that seeking by the sort order leaves. */
static double share_scanned(const Candidate *candidate, const ModelIndex *index)
{
    double share = 1;
    for (size_t i = 0; i < index->order.count; i++) {
        if (!field_set_has(&candidate->fixed, index->order.items[i]))
            return field_set_has(&candidate->ranged, index->order.items[i]) ? share * RANGE_SELECTIVITY : share;
        share *= VALUE_SELECTIVITY;
    }
    return share;
}

/* A source's estimate may be missing or old, and what was built has been counted. */
static uint64_t fact_rows(const Candidate *candidate)
{
    if (!table_is_external(candidate->fact))
        return candidate->fact->row_count;
    uint64_t built = 0;
    for (size_t i = 0; i < candidate->segments.count; i++)
        built += candidate->segments.items[i].fact_rows;
    return MAX(built, candidate->fact->external.estimated_rows);
}

static double cost_of_index(const Candidate *candidate, const ModelIndex *index)
{
    uint64_t rows = 0, uncovered = fact_rows(candidate);
    for (size_t i = 0; i < candidate->usable.count; i++) {
        const Segment *segment = candidate->usable.items[i];
        const Piece *piece = segment_piece(segment, index->id);
        rows += piece ? piece->rows : 0;
        uncovered -= piece ? MIN(uncovered, segment->fact_rows) : 0;
    }
    for (size_t i = 0; i < candidate->segments.count; i++)
        if (!regions_share_values(&candidate->segments.items[i].region, &candidate->wanted))
            uncovered -= MIN(uncovered, candidate->segments.items[i].fact_rows);
    return (double)rows * share_scanned(candidate, index) + (double)uncovered * TABLE_ROW_COST + candidate->join_cost +
           (double)(index->order.count + index->is_table) * DIMENSION_COST;
}

/* The table's statistics are asked only when they might save reading it. */
static bool find_gaps(const Candidate *candidate, RegionList covered, Choice *choice)
{
    Context *cx = candidate->cx;
    if (!regions_subtract(cx, choice->wanted, covered, &choice->gaps))
        return false;
    if (!choice->gaps.count || !choice->wanted.column)
        return true;
    RowRegion rows;
    if (!region_of_rows(cx, candidate->match->model, candidate->fact, &rows))
        return false;
    choice->wanted = star_partition_range(candidate->match, rows);
    choice->gaps.count = 0;
    return regions_subtract(cx, choice->wanted, covered, &choice->gaps);
}

static bool gather_pieces(const Candidate *candidate, Choice *choice)
{
    Reader *reader = &choice->rollup->reader;
    RegionList covered = {0};
    for (size_t i = 0; i < candidate->usable.count; i++) {
        const Segment *segment = candidate->usable.items[i];
        const Piece *piece = segment_piece(segment, reader->index->id);
        if (!piece)
            continue;
        if (!index_scan_add_piece(candidate->cx, &reader->scan, segment, piece) ||
            !list_push(candidate->cx, &covered, segment->region))
            return false;
        choice->index_rows += piece->rows;
        if (candidate->external && (!choice->as_of || segment->built_at < choice->as_of))
            choice->as_of = segment->built_at;
    }
    choice->segments_read = covered.count;
    return find_gaps(candidate, covered, choice);
}

/* Why an index that has all the fields has no segment to offer. */
static Miss miss_of_segments(const Candidate *candidate, const Rollup *rollup)
{
    const JoinMatch *match = candidate->match;
    for (size_t i = 0; i < candidate->segments.count; i++) {
        const Segment *segment = &candidate->segments.items[i];
        if (!regions_share_values(&segment->region, &candidate->wanted) ||
            !segment_piece(segment, rollup->reader.index->id))
            continue;
        RoleSet changed = segment_changed_roles(candidate->chooser->snapshot, match->model, segment);
        RoleSet repeated = match->needs_unique & ~segment->unique, orphaned = match->needs_matched & ~segment->matched;
        if (changed)
            return (Miss){MISS_STALE, .rollup = rollup, .role = (size_t)__builtin_ctzll(changed)};
        if (repeated | orphaned)
            return (Miss){MISS_JOIN, NULL, rollup, (size_t)__builtin_ctzll(repeated ? repeated : orphaned),
                          repeated != 0};
    }
    return (Miss){rollup->reader.index->was_faulty ? MISS_FAULTY : MISS_NOT_BUILT, .rollup = rollup};
}

static bool is_built_anywhere(const Candidate *candidate, const ModelIndex *index)
{
    for (size_t i = 0; i < candidate->segments.count; i++)
        if (segment_piece(&candidate->segments.items[i], index->id))
            return true;
    return false;
}

static bool try_index(Candidate *candidate, const ModelIndex *index, RoleSet joinable, double cost)
{
    Context *cx = candidate->cx;
    Rollup *rollup = arena_new(cx, Rollup);
    if (!rollup)
        return false;
    rollup->reader = (Reader){cx, candidate->match, index, {candidate->match->model}, .joinable = joinable};
    Choice choice = {rollup, cost, .segments = candidate->segments, .matched = candidate->matched,
                     .wanted = candidate->wanted};
    if (!gather_pieces(candidate, &choice))
        return false;
    rollup->has_union = choice.gaps.count > 0;
    if (!rollup_restate(rollup, candidate->matched)) {
        note_miss(candidate, (Miss){MISS_FIELD, .rollup = rollup});
        return !failed(cx) && list_push(cx, &candidate->lessons[index->is_table], rollup->reader.wanted);
    }
    if (!choice.segments_read && (rollup->has_union || !is_built_anywhere(candidate, index))) {
        note_miss(candidate, miss_of_segments(candidate, rollup));
        return true;
    }
    choice.cost += cost_of_joining(rollup->reader.rejoins, 0);
    Choice *best = &candidate->chooser->best;
    if (!best->rollup || choice.cost < best->cost)
        *best = choice;
    return true;
}

static bool heeds_lessons(FieldSets lessons, const ModelIndex *index)
{
    for (size_t i = 0; i < lessons.count; i++)
        if (!field_sets_meet(&lessons.items[i], &index->fields))
            return false;
    return true;
}

typedef struct Costed {
    const ModelIndex *index;
    double cost;
} Costed;

/* Takes the cheapest of the indexes that are left, and drops those that cannot fit or cannot win. */
static Costed take_cheapest(const Candidate *candidate, Costed *left, size_t *count, double limit)
{
    size_t kept = 0, cheapest = 0;
    for (size_t i = 0; i < *count; i++) {
        if (left[i].cost >= limit || !heeds_lessons(candidate->lessons[left[i].index->is_table], left[i].index))
            continue;
        left[kept] = left[i];
        cheapest = left[kept].cost < left[cheapest].cost ? kept : cheapest;
        kept++;
    }
    if (!kept)
        return (Costed){0};
    Costed taken = left[cheapest];
    left[cheapest] = left[kept - 1];
    *count = kept - 1;
    return taken;
}

static double cost_of_cheapest_join(const JoinMatch *match, RoleSet roles)
{
    double cheapest = INFINITY;
    for (size_t role = 0; role < match->model->tables.count; role++)
        if (roles & role_bit(role))
            cheapest = fmin(
                cheapest,
                cost_of_joining((OccurrenceList){&match->star->occurrences.items[match->occurrence_of[role]], 1}, 0));
    return cheapest;
}

/* What an index must cost less than to be worth trying. */
static double cost_limit(const Candidate *candidate, RoleSet joinable)
{
    const Choice *best = &candidate->chooser->best;
    return !best->rollup ? INFINITY : best->cost - (joinable ? cost_of_cheapest_join(candidate->match, joinable) : 0);
}

static bool try_indexes(Candidate *candidate, RoleSet joinable)
{
    const Model *model = candidate->match->model;
    if (cost_limit(candidate, joinable) <= candidate->join_cost)
        return true;
    Costed *left = scratch_array(candidate->cx, &candidate->cx->arena, Costed, model->indexes.count);
    size_t count = 0;
    for (size_t i = 0; left && i < model->indexes.count; i++) {
        const ModelIndex *index = &model->indexes.items[i];
        if ((index->is_table || candidate->match->star->is_grouped) &&
            (candidate->chooser->miss || is_built_anywhere(candidate, index)))
            left[count++] = (Costed){index, cost_of_index(candidate, index)};
    }
    candidate->lessons[0] = candidate->lessons[1] = (FieldSets){0};
    while (!failed(candidate->cx)) {
        Costed next = take_cheapest(candidate, left, &count, cost_limit(candidate, joinable));
        if (!next.index || !try_index(candidate, next.index, joinable, next.cost))
            break;
    }
    return !failed(candidate->cx);
}

static bool try_match(Context *cx, Chooser *chooser, const JoinMatch *match, double join_cost)
{
    const Table *fact = match->star->occurrences.items[match->occurrence_of[FACT_ROLE]].table;
    Candidate candidate = {cx, chooser, match, fact, .join_cost = join_cost};
    bool lacks_rows = star_unproved_filter(cx, match) != NULL;
    note_miss(&candidate, (Miss){lacks_rows ? MISS_FILTER : MISS_NO_INDEX});
    if (lacks_rows)
        return !failed(cx);
    if (!model_segments(cx, chooser->snapshot, match->model, &candidate.segments)) {
        if (!failed_with(cx, SQLSTATE_DATA_DAMAGED))
            return false;
        context_clear_error(cx);
        note_miss(&candidate, (Miss){MISS_UNREADABLE});
        return true;
    }
    candidate.wanted =
        star_partition_range(match, region_with_commits(model_whole_region(match->model), 0, fact->last_append));
    candidate.external = model_external_roles(chooser->snapshot, match->model);
    find_usable_segments(&candidate);
    if (!chooser->miss && !candidate.usable.count && candidate.wanted.low == INT64_MIN &&
        candidate.wanted.high == INT64_MAX)
        return !failed(cx);
    find_restricted_dimensions(&candidate);
    /* A key of a source may have stopped being unique since it was proved so. */
    RoleSet joinable = candidate.unique & match->taken & ~role_bit(FACT_ROLE) & ~candidate.external;
    return try_indexes(&candidate, 0) && (!joinable || try_indexes(&candidate, joinable));
}

typedef struct Overlay {
    JoinMatch *match;
    double join_cost;
} Overlay;

typedef LIST(Overlay) Overlays;

/* Keeps the list in order of cost, and otherwise of arrival. */
static bool add_overlay(Context *cx, Overlays *overlays, const Model *model, const Star *star, size_t fact)
{
    JoinMatch *match = scratch_array(cx, &cx->arena, JoinMatch, 1);
    if (!match)
        return false;
    join_match_roles(model, star, fact, match);
    Overlay overlay = {match, cost_of_joining(star->occurrences, match->in_roles)};
    if (!list_push(cx, overlays, overlay))
        return false;
    size_t place = overlays->count - 1;
    for (; place > 0 && overlays->items[place - 1].join_cost > overlay.join_cost; place--)
        overlays->items[place] = overlays->items[place - 1];
    overlays->items[place] = overlay;
    return true;
}

/* The models that leave the least to join come first, and a hit among them usually rules out the others. */
bool choose_index(Context *cx, Chooser *chooser, ModelList models, const Star *star)
{
    Overlays overlays = {0};
    for (size_t fact = 0; fact < star->occurrences.count; fact++) {
        const Occurrence *occurrence = &star->occurrences.items[fact];
        for (size_t i = 0; occurrence->kind == JOIN_INNER && occurrence->table && i < models.count; i++)
            if (occurrence->table->id == models.items[i]->tables.items[FACT_ROLE].table &&
                !add_overlay(cx, &overlays, models.items[i], star, fact))
                return false;
    }
    for (size_t i = 0; i < overlays.count; i++) {
        Overlay overlay = overlays.items[i];
        if (chooser->best.rollup && chooser->best.cost <= overlay.join_cost)
            break;
        if (!join_match_conjuncts(cx, overlay.match) || !try_match(cx, chooser, overlay.match, overlay.join_cost))
            return false;
    }
    return true;
}
