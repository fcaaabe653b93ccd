#include "cube/cube.h"

#include "cube/answer.h"
#include "cube/contexts.h"
#include "cube/dictionary_answer.h"
#include "cube/explain.h"

typedef struct Matching {
    const IndexSearch *search;
    ModelList models; /* those that may answer */
    IndexOutcomeList *outcomes;
    bool has_aggregate;
    IndexOutcomeList ungrouped_misses;
} Matching;

static ModelList models_in_order(Context *cx, ModelList models, AstNameList names)
{
    ModelList named = {0};
    for (size_t i = 0; i < names.count; i++)
        for (size_t j = 0; j < models.count; j++)
            if (names_match(models.items[j]->name, names.items[i].text))
                list_push(cx, &named, models.items[j]);
    return named;
}

static const Rel *take_hit(Context *cx, const Matching *matching, const Choice *choice)
{
    const Reader *reader = &choice->rollup->reader;
    const JoinMatch *match = reader->match;
    IndexOutcome outcome = {.table = match->star->occurrences.items[match->occurrence_of[FACT_ROLE]].table->name,
                            .model = match->model->name,
                            .index = reader->index->name,
                            .segments_read = choice->segments_read,
                            .segments_pruned = choice->segments.count - choice->segments_read,
                            .as_of = choice->as_of};
    if (!list_push(cx, matching->outcomes, outcome))
        return NULL;
    return answer_plan(cx, choice, matching->search->explain ? explain_choice(cx, choice) : NULL);
}

static const Rel *match_context(Context *cx, const Star *star, void *argument)
{
    Matching *matching = argument;
    matching->has_aggregate |= star->is_grouped;
    const IndexSearch *search = matching->search;
    Miss miss = {0};
    Chooser chooser = {search->snapshot, .miss = search->explain ? &miss : NULL};
    size_t step = search->model_priority.count ? 1 : matching->models.count;
    for (size_t i = 0; i < matching->models.count && !chooser.best.rollup; i += step)
        if (!choose_index(cx, &chooser, (ModelList){matching->models.items + i, step}, star))
            return NULL;
    if (chooser.best.rollup)
        return close_gaps(cx, search->snapshot, search->memory, &chooser.best) ? take_hit(cx, matching, &chooser.best)
                                                                               : NULL;
    if (!search->explain && !star->is_grouped)
        return star->root;
    IndexOutcome outcome = {.table = star->occurrences.items[star_largest_table(star)].table->name};
    return (!search->explain || explain_miss(cx, search, star, &miss, &outcome)) &&
                   list_push(cx, star->is_grouped ? matching->outcomes : &matching->ungrouped_misses, outcome)
               ? answer_from_dictionaries(cx, star)
               : NULL;
}

const Rel *cube_apply_models(Context *cx, const IndexSearch *search, ModelList models, const Rel *plan,
                             IndexOutcomeList *outcomes)
{
    if (!plan)
        return NULL;
    bool ungrouped = search->explain;
    for (size_t i = 0; i < models.count; i++)
        ungrouped |= models.items[i]->has_table_index;
    Matching matching = {search, models, outcomes};
    plan = contexts_rewrite(cx, plan, ungrouped, match_context, &matching);
    /* Rows that are only joined to aggregates need no index, and ACCELERATE gives them none. */
    for (size_t i = 0; !matching.has_aggregate && i < matching.ungrouped_misses.count; i++)
        list_push(cx, outcomes, matching.ungrouped_misses.items[i]);
    return failed(cx) ? NULL : plan;
}

const Rel *cube_apply_indexes(Context *cx, const IndexSearch *search, const Rel *plan, IndexOutcomeList *outcomes)
{
    ModelList models = {0};
    if (!project_models(cx, search->snapshot, search->project, &models))
        return NULL;
    if (search->model_priority.count)
        models = models_in_order(cx, models, search->model_priority);
    return failed(cx) ? NULL : cube_apply_models(cx, search, models, plan, outcomes);
}
