/* operator.h: the contract of a physical operator.
 *
 * Operators form a tree like the plan's. A pipeline starts at a source and pushes each batch up through the stages
 * above it. A scan is a source; so is an operator that needs all its input first, such as a sort, which runs that
 * input's pipelines when it is started. A filter or a join's probe is a stage. The operator itself is shared by all
 * threads; what a thread changes is in its Lane. */
#pragma once
#include "exec/runtime.h"

typedef struct Lane {
    Context *cx;
    size_t number;
    void *state;   /* lane_state_size zeroed bytes */
    Arena scratch; /* reset before each step */
    Batch input;   /* stages only; it stays the same while has_more is set */
    bool has_more; /* a stage sets it to be stepped again before it gets new input */
    Vector *output;
    uint64_t rows;
    int64_t nanos;
} Lane;

/* Certain bounds on the values of a PHYSICAL_INT64 column, NULL apart. For text of few distinct values: 0, and a
 * number above their count, NULL included. */
typedef struct ValueDomain {
    bool is_known;
    int64_t min, max;
} ValueDomain;

typedef struct OperatorClass {
    size_t lane_state_size;
    /* Stages only: does what must precede the first row, and lists the sources below, in the order in which they
     * must run. NULL just lists the sources of every input. */
    bool (*prepare)(Operator *self, OperatorList *sources);
    /* Sources only: called when its pipeline's turn comes. Says how many rows there are to share among lanes;
     * 0 keeps the pipeline on one lane, and so in order. */
    bool (*start)(Operator *self, size_t *rows);
    /* Optional: sets up a lane's state. */
    bool (*open)(Operator *self, Lane *lane);
    /* Yields a batch, which lasts until the lane's next step. `out` comes with the lane's output vectors and no rows.
     * From a source, no rows is the end. */
    bool (*step)(Operator *self, Lane *lane, Batch *out);
    /* Optional, before prepare or start: true if it will now yield no row whose column is outside the filter. */
    bool (*restrict_keys)(Operator *self, ColumnId column, const KeyFilter *filter);
    /* Optional, before prepare or start: it may leave out any row whose column the cutoff does not admit. */
    void (*offer_cutoff)(Operator *self, ColumnId column, Cutoff *cutoff);
    /* Optional, after prepare. */
    ValueDomain (*domain)(Operator *self, ColumnId column);
    /* Optional: frees large memory early. */
    void (*release)(Operator *self);
} OperatorClass;

/* The first member of each operator's own struct. */
struct Operator {
    const OperatorClass *kind;
    Runtime *runtime;
    const Rel *rel;
    ColumnList columns; /* what it yields: at least those of the node's columns that are needed above */
    ColumnIdList layout;
    OperatorList inputs;
    Operator *consumer;
    const Operator *stands_for; /* a source may yield rows on behalf of a stage */
    Lane **lanes;
    atomic_bool is_satisfied; /* a stage sets it when it wants no more input */
    bool drops_rows;          /* so that it is worth running on several lanes even for a slow reader */
    bool is_auxiliary;        /* another operator yields the node's rows */
    bool is_released;
    OperatorProfile profile; /* what is not counted by lane */
};

/* A zeroed operator of `size` bytes, in the runtime's context. */
MUST_USE void *operator_new(Runtime *runtime, const OperatorClass *kind, size_t size, const Rel *rel,
                            ColumnList columns);
/* Passes on the failure of compiling the input. */
MUST_USE bool operator_add_input(Operator *self, Operator *input);

static inline Context *operator_context(const Operator *self)
{
    return &self->runtime->context;
}

/* Opens the lane on first use. */
MUST_USE Lane *operator_lane(Operator *self, size_t number);

/* The state of a lane that was opened, or NULL. */
static inline void *operator_lane_state(const Operator *self, size_t number)
{
    return self->lanes[number] ? self->lanes[number]->state : NULL;
}

MUST_USE bool operator_prepare(Operator *self, OperatorList *sources);
/* A step that yields its input as it is. */
bool pass_input_on(Operator *self, Lane *lane, Batch *out);
bool operator_restrict_keys(Operator *self, ColumnId column, const KeyFilter *filter);
/* A restrict_keys for operators that yield their one input's columns under the same ids. */
bool restrict_input_keys(Operator *self, ColumnId column, const KeyFilter *filter);
void operator_offer_cutoff(Operator *self, ColumnId column, Cutoff *cutoff);
/* An offer_cutoff for operators that yield their one input's columns under the same ids. */
void offer_cutoff_to_input(Operator *self, ColumnId column, Cutoff *cutoff);
ValueDomain operator_domain(Operator *self, ColumnId column);
/* Of a bare column; unknown for any other expression. */
ValueDomain operator_domain_of_expr(Operator *self, const Expr *expr);
/* A domain for operators that yield their one input's columns under the same ids. */
ValueDomain input_domain(Operator *self, ColumnId column);
/* Releases the operator and all below it. May be repeated. */
void operator_release(Operator *self);

/* The time in nanoseconds if the plan is being profiled, else 0. */
int64_t operator_clock(const Operator *self);

/* The place of a column in a layout, or -1. */
ptrdiff_t layout_find(ColumnIdList layout, ColumnId column);
/* Those of the columns that are in the list. */
ColumnList columns_among(Context *cx, ColumnList columns, ColumnIdList wanted);
MUST_USE Physical *physicals_of_columns(Context *cx, ColumnList columns);
MUST_USE Physical *physicals_of_exprs(Context *cx, ExprList exprs);
/* The place of an equal expression in the list, which gains it if need be. Check cx afterwards. */
size_t expr_list_place(Context *cx, ExprList *exprs, const Expr *expr);
