/* join_match.h: lays a model's tables over a star's occurrences. An occurrence takes a role only if it is the same
 * table under the same complete join condition. Occurrences with no role are joined to the index's rows. Roles with
 * no occurrence are harmless only where a segment has proved so. */
#pragma once
#include "catalog/model/model.h"
#include "cube/star.h"

enum {
    NO_ROLE = UINT8_MAX
};

typedef struct JoinMatch {
    const Model *model;
    const Star *star;
    uint8_t role_of[STAR_MAX_OCCURRENCES];
    uint8_t occurrence_of[MODEL_MAX_TABLES]; /* of the roles that are taken */
    RoleSet taken;
    OccurrenceSet in_roles;

    RoleSet needs_unique, needs_matched; /* the proofs that a segment must have */
    RoleSet drops_unmatched;             /* left joins of the model that are inner in the star */
    ConjunctList joining;                /* the star's conjuncts that are joins of the model; `after` is the role */
    ConjunctList remaining;              /* the others, with the row policies of the tables in roles */
} JoinMatch;

/* For a model that is being made from the star: a match with no roles, and one role more. */
void match_start(JoinMatch *match, const Model *model, const Star *star);
void match_take_role(JoinMatch *match, size_t role, size_t occurrence);

/* The two steps of a match. `fact` is an inner occurrence of the model's fact table. */
void join_match_roles(const Model *model, const Star *star, size_t fact, JoinMatch *match);
MUST_USE bool join_match_conjuncts(Context *cx, JoinMatch *match);

MUST_USE static inline bool join_match(Context *cx, const Model *model, const Star *star, size_t fact, JoinMatch *match)
{
    join_match_roles(model, star, fact, match);
    return join_match_conjuncts(cx, match);
}

/* Whether the star has occurrences with no role. */
static inline bool match_joins_further(const JoinMatch *match)
{
    return (size_t)__builtin_popcountll(match->in_roles) < match->star->occurrences.count;
}

/* The model's name for a column of the star; 0 if its occurrence has no role. */
static inline ColumnId match_column(const JoinMatch *match, ColumnId column)
{
    const ColumnSource *source = &match->star->sources[column];
    size_t role = match->role_of[source->occurrence];
    return role == NO_ROLE ? 0 : model_column(role, source->stored);
}

/* Whether an expression of the model and one of the star have the same value in every joined row. */
bool match_same(const JoinMatch *match, const Expr *of_model, const Expr *of_star);

/* An expression of the star as one of the model. Every occurrence that it reads must have a role. */
const Expr *match_to_model(Context *cx, const JoinMatch *match, const Expr *expr);
MUST_USE bool match_call_to_model(Context *cx, const JoinMatch *match, const AggregateCall *call, AggregateCall *out);
