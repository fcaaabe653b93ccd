#include "exec/join/join_search.h"

#include "vector/sort.h"
#include "vector/sort_word.h"

enum {
    SHORTEST_SEARCHED_CHAIN = 32, /* on average */
    BRANCH_BITS = 4,
    BRANCHES = 1 << BRANCH_BITS,
    MOST_LEVELS = 32 / BRANCH_BITS + 1
};

typedef struct Places {
    uint32_t first, end;
} Places;

/* The right rows by chain, and then by their first word. */
typedef struct SortedWay {
    uint32_t *rows;
    uint64_t *firsts;
    uint64_t *least_seconds[MOST_LEVELS]; /* of each row, then of each BRANCHES of the level below */
    size_t level_count;
} SortedWay;

struct JoinSearch {
    size_t row_count, way_count;
    uint64_t *words; /* by bound, then by row */
    Places *chains;  /* by head */
    SortedWay ways[MOST_WAYS];
};

typedef struct Cursor {
    Places places; /* that are still to be tried */
    uint32_t way;
} Cursor;

struct JoinSearcher {
    Lane *lane;
    const JoinBounds *bounds;
    Evaluator *operands;
    const JoinSearch *search;
    uint64_t *words; /* by bound, then by left row */
    Cursor cursors[VECTOR_CAPACITY];
};

static bool compute_right_words(Context *cx, const JoinTable *table, JoinSearch *search)
{
    const JoinBounds *bounds = &table->plan->bounds;
    ExprList exprs = bounds->operands[1];
    Evaluator *operands = evaluator_new(cx, exprs.items, exprs.count, table->plan->right->layout);
    Batch rows = {arena_array(cx, Vector, table->rows->column_count)};
    Arena scratch = {.budget = cx->arena.budget};
    for (size_t first = 0; first < search->row_count && context_check(cx); first += VECTOR_CAPACITY) {
        arena_reset(&scratch);
        column_store_view(table->rows, first, &rows);
        if (!join_bounds_words(cx, &scratch, bounds, true, operands, &rows, search->words + first, search->row_count))
            break;
    }
    arena_free(&scratch);
    return !failed(cx);
}

/* Gives each row the first place of its chain. Rows that are in none go last. */
static void place_chains(const JoinTable *table, size_t slot_count, Places *chains, int64_t *chain_of)
{
    for (size_t row = 0; row < table->rows->count; row++)
        chain_of[row] = (int64_t)table->rows->count;
    uint32_t end = 0;
    for (const uint32_t *head = table->heads; head < table->heads + slot_count; head++) {
        uint32_t first = end;
        for (uint32_t row = *head; row != NO_ROW; row = table->next[row], end++)
            chain_of[row] = first;
        if (*head != NO_ROW)
            chains[*head] = (Places){first, end};
    }
}

static bool add_levels(Context *cx, SortedWay *way, size_t count)
{
    for (way->level_count = 1; count > BRANCHES; count = (count + BRANCHES - 1) / BRANCHES) {
        const uint64_t *below = way->least_seconds[way->level_count - 1];
        uint64_t *level = scratch_array(cx, &cx->arena, uint64_t, count / BRANCHES + 1);
        if (!level)
            return false;
        for (size_t i = 0; i < count; i++)
            level[i / BRANCHES] = i % BRANCHES ? MIN(level[i / BRANCHES], below[i]) : below[i];
        way->least_seconds[way->level_count++] = level;
    }
    return true;
}

static bool sort_way(Context *cx, JoinSearch *search, size_t number, int64_t *chain_of)
{
    static const SortColumn keys[] = {{0}, {1}};
    size_t count = search->row_count;
    const uint64_t *firsts = search->words + BOUNDS_PER_WAY * number * count, *seconds = firsts + count;
    SortedWay *way = &search->ways[number];
    *way = (SortedWay){scratch_array(cx, &cx->arena, uint32_t, count),
                       scratch_array(cx, &cx->arena, uint64_t, count),
                       {scratch_array(cx, &cx->arena, uint64_t, count)}};
    if (failed(cx))
        return false;
    for (size_t row = 0; row < count; row++)
        way->firsts[row] = firsts[row] ^ SIGN_BIT;
    Vector columns[] = {{PHYSICAL_INT64, VECTOR_FLAT, {chain_of}}, {PHYSICAL_INT64, VECTOR_FLAT, {way->firsts}}};
    if (!sort_rows(cx, columns, (SortOrder){keys, COUNT_OF(keys)}, count, way->rows))
        return false;
    for (size_t i = 0; i < count; i++) {
        way->firsts[i] = firsts[way->rows[i]];
        way->least_seconds[0][i] = seconds[way->rows[i]];
    }
    return add_levels(cx, way, count);
}

static bool search_pays(const JoinTable *table, size_t slot_count)
{
    if (table->plan->bounds.bounds.count == 0 || !table->next)
        return false;
    size_t chain_count = 0;
    for (size_t slot = 0; slot < slot_count; slot++)
        chain_count += table->heads[slot] != NO_ROW;
    return table->rows->count >= chain_count * SHORTEST_SEARCHED_CHAIN;
}

bool join_search_build(JoinTable *table, size_t slot_count)
{
    if (!search_pays(table, slot_count))
        return true;
    Context *cx = &table->memory;
    size_t count = table->rows->count, bound_count = table->plan->bounds.bounds.count;
    JoinSearch *search = arena_new(cx, JoinSearch);
    uint64_t *words = scratch_array(cx, &cx->arena, uint64_t, (bound_count * count));
    Places *chains = scratch_array(cx, &cx->arena, Places, count);
    int64_t *chain_of = scratch_array(cx, &cx->arena, int64_t, count);
    if (failed(cx))
        return false;
    *search = (JoinSearch){count, bound_count / BOUNDS_PER_WAY, words, chains};
    place_chains(table, slot_count, chains, chain_of);
    bool is_built = compute_right_words(cx, table, search);
    for (size_t way = 0; way < search->way_count && is_built; way++)
        is_built = sort_way(cx, search, way, chain_of);
    table->search = search;
    return is_built;
}

JoinSearcher *join_searcher_new(Lane *lane, const JoinPlan *plan)
{
    Context *cx = lane->cx;
    ExprList exprs = plan->bounds.operands[0];
    JoinSearcher *searcher = scratch_array(cx, &cx->arena, JoinSearcher, 1);
    if (!searcher)
        return NULL;
    searcher->lane = lane;
    searcher->bounds = &plan->bounds;
    searcher->operands = evaluator_new(cx, exprs.items, exprs.count, plan->left->layout);
    searcher->words = scratch_array(cx, &cx->arena, uint64_t, plan->bounds.bounds.count * VECTOR_CAPACITY);
    return failed(cx) ? NULL : searcher;
}

static uint64_t left_word(const JoinSearcher *searcher, size_t way, size_t bound, uint32_t row)
{
    return searcher->words[(BOUNDS_PER_WAY * way + bound) * VECTOR_CAPACITY + row];
}

/* At the rows of the chain that are within the way's first bound. */
static Cursor cursor_for(const JoinSearcher *searcher, uint32_t way, uint32_t left, uint32_t head)
{
    Places chain = searcher->search->chains[head];
    const uint64_t *firsts = searcher->search->ways[way].firsts, limit = left_word(searcher, way, 0, left);
    uint32_t end = chain.first;
    for (uint32_t count = chain.end - chain.first; count > 1; count -= count / 2)
        end += firsts[end + count / 2 - 1] <= limit ? count / 2 : 0;
    return (Cursor){{chain.first, end + (firsts[end] <= limit)}, way};
}

bool join_searcher_start(JoinSearcher *searcher, const JoinSearch *search, const Pairs *waiting)
{
    Lane *lane = searcher->lane;
    searcher->search = search;
    if (!join_bounds_words(lane->cx, &lane->scratch, searcher->bounds, false, searcher->operands, &lane->input,
                           searcher->words, VECTOR_CAPACITY))
        return false;
    for (size_t i = 0; i < waiting->count; i++)
        searcher->cursors[waiting->left[i]] = cursor_for(searcher, 0, waiting->left[i], waiting->right[i]);
    return true;
}

/* The first of the places whose second word is within the limit, or else their end. */
static uint32_t next_within(const SortedWay *way, Places places, uint64_t limit)
{
    for (size_t node = places.first, level = 0; node << (BRANCH_BITS * level) < places.end;) {
        if (way->least_seconds[level][node] > limit) {
            for (node++; node % BRANCHES == 0 && level + 1 < way->level_count; level++)
                node /= BRANCHES;
        } else if (level > 0) {
            node *= BRANCHES;
            level--;
        } else {
            return (uint32_t)node;
        }
    }
    return places.end;
}

static bool was_found_earlier(const JoinSearcher *searcher, size_t way, uint32_t left, uint32_t right)
{
    size_t stride = searcher->search->row_count;
    for (size_t earlier = 0; earlier < way; earlier++) {
        const uint64_t *words = searcher->search->words + BOUNDS_PER_WAY * earlier * stride + right;
        if (words[0] <= left_word(searcher, earlier, 0, left) && words[stride] <= left_word(searcher, earlier, 1, left))
            return true;
    }
    return false;
}

/* False once the left row has no more. */
static bool take_pairs(JoinSearcher *searcher, uint32_t left, uint32_t head, size_t share, Pairs *pairs)
{
    Cursor *cursor = &searcher->cursors[left];
    for (size_t taken = 0;;) {
        const SortedWay *way = &searcher->search->ways[cursor->way];
        cursor->places.first = next_within(way, cursor->places, left_word(searcher, cursor->way, 1, left));
        if (cursor->places.first == cursor->places.end) {
            if (cursor->way + 1 == searcher->search->way_count)
                return false;
            *cursor = cursor_for(searcher, cursor->way + 1, left, head);
            continue;
        }
        if (taken++ == share)
            return true;
        uint32_t right = way->rows[cursor->places.first++];
        pairs->left[pairs->count] = left;
        pairs->right[pairs->count] = right;
        pairs->count += !was_found_earlier(searcher, cursor->way, left, right);
    }
}

void join_searcher_advance(JoinSearcher *searcher, Pairs *waiting, Pairs *pairs)
{
    size_t share = VECTOR_CAPACITY / waiting->count, kept = 0;
    pairs->count = 0;
    for (size_t i = 0; i < waiting->count; i++) {
        uint32_t left = waiting->left[i], head = waiting->right[i];
        waiting->left[kept] = left;
        waiting->right[kept] = head;
        kept += take_pairs(searcher, left, head, share, pairs);
    }
    waiting->count = kept;
}
