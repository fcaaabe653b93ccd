/* model.h: a model: a fact table with its joins, the fields that can be stored of the joined rows, and the indexes that
 * each store some of them. It is an object under its project; what has been built is in its segments
 * (segment.h). It names tables and columns by id and holds bound expressions, so renaming a column or replacing
 * a view or function cannot change what its indexes mean.
 *
 * A decoded model is immutable. To change one, take model_copy, push to its lists and put it. */
#pragma once
#include "catalog/model/field_set.h"
#include "catalog/transaction.h"

enum {
    MODEL_MAX_TABLES = 64,
    MODEL_MAX_INDEXES = 40000,
    MODEL_ROLE_SHIFT = 24,
    FACT_ROLE = 0,      /* a role is a place among the model's tables */
    ROW_COUNT_FIELD = 0 /* COUNT(*), which every aggregate index stores */
};

typedef uint64_t RoleSet;

static inline RoleSet role_bit(size_t role)
{
    return (RoleSet)1 << role;
}

/* How a model's expressions name a column. 0 for the columns that the storage adds. */
static inline ColumnId model_column(size_t role, StoredColumnId column)
{
    return column >> MODEL_ROLE_SHIFT ? 0 : (ColumnId)((role + 1) << MODEL_ROLE_SHIFT) | column;
}

static inline size_t model_column_role(ColumnId column)
{
    return (column >> MODEL_ROLE_SHIFT) - 1;
}

static inline StoredColumnId model_column_stored(ColumnId column)
{
    return column & ((1U << MODEL_ROLE_SHIFT) - 1);
}

typedef struct ModelTable {
    ObjectId table;
    const char *alias;
    bool is_left;
    ExprList on; /* conjuncts over this table and earlier ones; none for the fact table */
} ModelTable;

/* These numbers are stored: only append. */
typedef enum FieldKind {
    FIELD_DROPPED,
    FIELD_DIMENSION, /* `expr` */
    FIELD_PARTIAL    /* `call`, whose values can be rolled up */
} FieldKind;

/* Its place in the model never changes, and names it in indexes. */
typedef struct ModelField {
    FieldKind kind;
    const char *name; /* of a declared dimension; otherwise NULL */
    const Expr *expr;
    AggregateCall call;
} ModelField;

typedef struct ModelMeasure {
    const char *name; /* may be NULL */
    AggregateCall call;
    FieldSet fields; /* what an index must store to answer it */
} ModelMeasure;

typedef struct ModelIndex {
    uint32_t id; /* never given again within the model */
    const char *name;
    const char *group; /* the aggregate group that yields it; may be NULL */
    uint64_t cuboid;   /* with a group: a bit for each dimension, the model's first being the highest; else 0 */
    bool is_table;     /* holds a row for each joined row */
    bool was_faulty;   /* it gave a wrong answer, and took a new id so as to lose its pieces */
    FieldList order;   /* all its dimensions, as its rows are sorted */
    FieldSet fields;   /* those, and what it stores of measures */
} ModelIndex;

typedef LIST(FieldList) FieldLists;

typedef struct AggregateGroup {
    const char *name;
    FieldList includes, mandatory;
    FieldLists hierarchies, joints;
    uint32_t max_dimensions; /* 0 for no cap */
    FieldSet measures;
} AggregateGroup;

/* Two columns that an inner join makes equal in every row. */
typedef struct ColumnTwin {
    ColumnId column, first;
} ColumnTwin;

typedef struct Model {
    ObjectId id, project;
    const char *name;
    bool is_automatic; /* made for a query, and dropped with any of its tables */
    ObjectId view;     /* if it was made for queries of a view, it is dropped with that too */
    bool is_paused;    /* nothing is built in the background */
    /* Of a model over a source: how often its newest rows, and all its segments, are built. In microseconds; 0 for
     * never. */
    int64_t build_every, refresh_every;
    LIST(ModelTable) tables;
    ExprList filter;          /* conjuncts */
    StoredColumnId partition; /* of the fact table; 0 for none */
    FieldList subpartitions;  /* dimensions that lead every index */
    LIST(ModelField) fields;
    LIST(ModelMeasure) measures;
    LIST(ModelIndex) indexes; /* in order of id */
    LIST(AggregateGroup) groups;
    uint32_t last_index_id;

    /* Worked out when the model is decoded. */
    LIST(ColumnTwin) twins;
    bool has_table_index;
} Model;

/* Of an OBJECT_MODEL from a snapshot. */
MUST_USE const Model *model_of(Context *cx, const Object *object);

/* NULL with no error if its definition cannot be read. */
const Model *model_if_readable(Context *cx, const Object *object);

typedef LIST(const Model *) ModelList;

/* Leaves out those that cannot be read, so that the tables still answer. */
MUST_USE bool project_models(Context *cx, const Snapshot *snapshot, ObjectId project, ModelList *models);

/* A copy whose lists, but not what their items point to, can be changed. */
MUST_USE Model *model_copy(Context *cx, const Model *model);

/* The tables and columns that it reads. A failure is left in cx. */
DependencyList model_dependencies(Context *cx, const Model *model);

/* Creates or replaces it, as dependent on those. */
MUST_USE bool transaction_put_model(Context *cx, Transaction *transaction, const Model *model);

/* NULL if there is none. A name ignores case. */
const ModelIndex *model_index_by_id(const Model *model, uint32_t id);
const ModelIndex *model_index_by_name(const Model *model, const char *name);

/* The roles whose columns an expression of a model reads. */
RoleSet model_expr_roles(const Expr *expr);

/* Whether a conjunct of the role's join equates something of earlier tables with `own`, which reads the role alone. */
bool model_join_key(const Expr *conjunct, size_t role, const Expr **own);

/* The roles that a role's join reads, and those that theirs do, without the role itself. */
RoleSet model_ancestors(const Model *model, size_t role);

/* A column of the role that its join leaves NULL exactly where it found no match. NULL if it has none. */
const Expr *model_match_witness(const Model *model, size_t role);

/* The first column of those that always equal this one. */
static inline ColumnId model_first_twin(const Model *model, ColumnId column)
{
    for (size_t i = 0; i < model->twins.count; i++)
        if (model->twins.items[i].column == column)
            return model->twins.items[i].first;
    return column;
}
