#include "cube/design/design.h"

#include "cube/choice.h"
#include "cube/contexts.h"
#include "cube/design/design_index.h"
#include "cube/design/design_joins.h"
#include "cube/design/model_edit.h"

enum {
    SMALL_INDEX_ROWS = 4096, /* a smaller index would save nothing that a client could notice */
    FIELDS_TO_SPARE = 128    /* a model with fewer free fields is not extended */
};

typedef struct Designing {
    Design *design;
    ModelList models; /* the snapshot's */
    DesignedIndexes *indexes;
} Designing;

static Model *find_draft(const Design *design, ObjectId id)
{
    for (size_t i = 0; i < design->drafts.count; i++)
        if (design->drafts.items[i]->id == id)
            return design->drafts.items[i];
    return NULL;
}

const Model *design_model(Context *cx, const Design *design, ObjectId id)
{
    const Model *draft = find_draft(design, id);
    return draft ? draft : model_of(cx, snapshot_object(design->snapshot, id));
}

static bool is_good_enough(const Star *star, const Choice *choice, const JoinMatch *ideal)
{
    const Reader *reader = &choice->rollup->reader;
    if (reader->index->is_table && star->is_grouped)
        return false;
    if (choice->index_rows <= SMALL_INDEX_ROWS)
        return true;
    FieldSet dimensions = field_set_of(reader->index->order);
    return !reader->rejoined && !(ideal->in_roles & ~reader->match->in_roles) &&
           field_set_includes(&reader->used, &dimensions);
}

static bool reuse_index(Context *cx, const Designing *designing, const JoinMatch *ideal)
{
    Chooser chooser = {designing->design->snapshot};
    if (!choose_index(cx, &chooser, designing->models, ideal->star))
        return false;
    if (!chooser.best.rollup || !is_good_enough(ideal->star, &chooser.best, ideal))
        return false;
    const Reader *reader = &chooser.best.rollup->reader;
    if (chooser.best.gaps.count && !reader->match->model->is_automatic)
        return false;
    return list_push(cx, designing->indexes, (DesignedIndex){reader->match->model->id, reader->index->id});
}

static bool has_same_joins(Context *cx, const Model *model, const JoinMatch *ideal, JoinMatch *match)
{
    return model->is_automatic && model->view == ideal->model->view &&
           model->fields.count + FIELDS_TO_SPARE <= MODEL_MAX_FIELDS &&
           model->tables.count == ideal->model->tables.count &&
           model->tables.items[FACT_ROLE].table == ideal->model->tables.items[FACT_ROLE].table &&
           join_match(cx, model, ideal->star, ideal->occurrence_of[FACT_ROLE], match) &&
           match->in_roles == ideal->in_roles && !match->needs_matched && !match->drops_unmatched &&
           match->remaining.count == ideal->remaining.count;
}

static bool is_name_taken(const Design *design, const char *name)
{
    for (size_t i = 0; i < design->drafts.count; i++)
        if (names_match(design->drafts.items[i]->name, name))
            return true;
    return snapshot_find(design->snapshot, OBJECT_MODEL, design->project, name) != NULL;
}

/* A copy of the automatic model that has the same joins, or else the ideal one, under a name of its own. */
static Model *model_to_extend(Context *cx, const Designing *designing, Model *ideal_model, JoinMatch *match)
{
    const Design *design = designing->design;
    JoinMatch ideal = *match;
    for (size_t i = 0; i < design->drafts.count + designing->models.count; i++) {
        bool is_draft = i < design->drafts.count;
        const Model *model = is_draft ? design->drafts.items[i] : designing->models.items[i - design->drafts.count];
        if ((is_draft || !find_draft(design, model->id)) && has_same_joins(cx, model, &ideal, match))
            return model_copy(cx, model);
    }
    *match = ideal;
    const char *table = ideal_model->name;
    for (size_t number = 1; ideal_model->name && (number == 1 || is_name_taken(design, ideal_model->name)); number++)
        ideal_model->name = arena_printf(cx, "AUTO_%s_%zu", table, number);
    ideal_model->id = database_new_id(design->database);
    return failed(cx) ? NULL : ideal_model;
}

static const ModelIndex *index_with_same_dimensions(const Model *model, const ModelIndex *wanted)
{
    for (size_t i = 0; i < model->indexes.count; i++) {
        const ModelIndex *index = &model->indexes.items[i];
        if (index->is_table == wanted->is_table && index->order.count == wanted->order.count &&
            field_set_includes(&index->fields, &wanted->fields))
            return index;
    }
    return NULL;
}

static bool keep_draft(Context *cx, Design *design, Model *model)
{
    Model *draft = find_draft(design, model->id);
    if (draft)
        *draft = *model;
    return draft || list_push(cx, &design->drafts, model);
}

static bool add_index(Context *cx, const Designing *designing, Model *model, ModelIndex *index)
{
    Design *design = designing->design;
    const ModelIndex *same = index_with_same_dimensions(model, index);
    for (uint32_t number = model->last_index_id + 1; !same && (!index->name || model_index_by_name(model, index->name));
         number++) {
        index->name = arena_printf(cx, "AUTO_%u", number);
        if (!index->name)
            return false;
    }
    if (!same && (!model_append_index(cx, model, index) || !keep_draft(cx, design, model)))
        return false;
    const Object *stored = snapshot_object(design->snapshot, model->id);
    const Model *old = stored ? model_of(cx, stored) : NULL;
    uint32_t id = same ? same->id : index->id;
    return list_push(cx, designing->indexes, (DesignedIndex){model->id, id, !old || !model_index_by_id(old, id)});
}

static const Rel *design_context(Context *cx, const Star *star, void *argument)
{
    const Designing *designing = argument;
    size_t fact = (size_t)star_largest_table(star);
    const Table *table = star->occurrences.items[fact].table;
    Model *model = model_new(cx, 0, designing->design->project, table->name);
    JoinMatch match;
    ModelIndex index;
    if (model && !table->is_temporary && design_joins(cx, star, fact, model, &match) &&
        !reuse_index(cx, designing, &match) && !failed(cx)) {
        model->is_automatic = true;
        model->view = designing->design->view;
        match.model = model = model_to_extend(cx, designing, model, &match);
        if (model && design_index(cx, designing->design->snapshot, model, &match, &index))
            add_index(cx, designing, model, &index);
    }
    return failed(cx) ? NULL : star->root;
}

/* The rows that a query only joins to its aggregates need no index. */
bool design_indexes(Context *cx, Design *design, const Rel *plan, DesignedIndexes *indexes)
{
    Designing designing = {design, .indexes = indexes};
    size_t before = indexes->count;
    return plan && project_models(cx, design->snapshot, design->project, &designing.models) &&
           contexts_rewrite(cx, plan, false, design_context, &designing) &&
           (indexes->count > before || contexts_rewrite(cx, plan, true, design_context, &designing));
}
