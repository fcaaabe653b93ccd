/* program.h: the inside of the evaluator.
 *
 * Expressions are compiled to a graph in which equal sub-expressions are one node. A node is evaluated over a frame:
 * the rows of a batch, some of them, or the entries of a dictionary. Operands that must not see every row, because
 * they can fail or are dear, get a frame of just the rows that need them. */
#pragma once
#include "expr/evaluator.h"
#include "function/call.h"

enum {
    READS_NO_COLUMN = -1,
    READS_MORE = -2 /* several columns, or something volatile */
};

typedef struct EvaluationFrame {
    uint64_t id;
    size_t count;          /* never 0 */
    const uint32_t *rows;  /* in the batch or the entries; NULL for all */
    const Vector *entries; /* stands in for the one column that the node reads; NULL in a batch */
} EvaluationFrame;

typedef struct Memo {
    uint64_t frame;
    Vector value;
} Memo;

typedef struct DictionaryCache DictionaryCache;
typedef struct ItemSet ItemSet;

typedef struct Node {
    const Expr *expr;
    struct Node **operands; /* of an IN, only the first */
    size_t operand_count;
    int column; /* the place in the batch of the only column that it reads, or a READS_ value */
    bool can_fail, is_cheap, is_shared;
    bool is_known;    /* reads no column, and `whole` holds its value for good */
    Memo whole, part; /* its value for the batch, and for the latest other frame */
    Memo drawn;       /* of a shared volatile call: its first value for each row of the batch, or NULL */
    DictionaryCache *cache;
    union { /* made on first use */
        Call *call;
        ItemSet *items;
        const Dictionary *results; /* of a CASE whose results are all constants */
    };
    uint64_t hash;
    struct Node *next; /* with the same hash bucket, while compiling */
} Node;

struct Evaluator {
    Context *cx;
    Node **roots;
    size_t root_count;
    Arena scratch;       /* reset for each batch */
    Arena entry_scratch; /* reset for each run of dictionary entries */
    Arena *arena;        /* one of those two */
    const Batch *batch;
    uint64_t batch_frame, last_frame;
    size_t cached_bytes;
};

/* Three-valued logic in a byte a row. AND is the least, OR the greatest, and NOT counts down from TRUTH_TRUE. */
typedef enum Truth {
    TRUTH_FALSE,
    TRUTH_UNKNOWN,
    TRUTH_TRUE
} Truth;

/* Which rows the caller needs to tell from the rest. The other two truths may then stand for each other. */
typedef enum Want {
    WANT_ALL,
    WANT_TRUE,
    WANT_FALSE
} Want;

/* Some rows of a frame: 1 for a member and 0 for the others. */
typedef struct RowMask {
    uint8_t *flags;
    size_t members;
} RowMask;

/* compile.c */
MUST_USE bool program_compile(Evaluator *evaluator, const Expr *const *exprs, ColumnIdList layout);

/* evaluator.c */
MUST_USE bool evaluate(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value);
/* The result is flat or constant. */
MUST_USE bool evaluate_plain(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value);
/* Does the node's own work, whatever is known or cached of it. */
MUST_USE bool compute(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value);
/* The frame of some rows of another, by their places in it. */
MUST_USE bool frame_subset(Evaluator *evaluator, const EvaluationFrame *frame, const uint32_t *places, size_t count,
                           EvaluationFrame *part);
/* The frame of the mask's members, and their places. */
MUST_USE const uint32_t *frame_of_mask(Evaluator *evaluator, const EvaluationFrame *frame, RowMask mask,
                                       EvaluationFrame *part);
/* Whether to evaluate the node for the whole frame, when only so many of its rows need it. */
bool is_worth_all_rows(const Node *node, const EvaluationFrame *frame, size_t needed);

#define scratch_of(evaluator, T, count) scratch_array((evaluator)->cx, (evaluator)->arena, T, count)

/* logic.c */
MUST_USE bool evaluate_truth(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Want want,
                             uint8_t *truths);
/* Leaves arbitrary truths for the rows outside the mask. */
MUST_USE bool evaluate_truth_where(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, RowMask mask,
                                   Want want, uint8_t *truths);
/* For comparisons, IN, IS NULL, AND, OR and NOT. */
MUST_USE bool compute_predicate(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value);
/* From flat BOOLEAN values. */
void truths_of_values(const Vector *values, size_t count, uint8_t *truths);
/* Flags the truths from `least` to `greatest`, and counts them. The flags may replace the truths. */
size_t flag_truths(const uint8_t *truths, size_t count, Truth least, Truth greatest, uint8_t *flags);

/* compare.c: the operands are flat or constant. */
void compare_vectors(Comparison comparison, const Vector *left, const Vector *right, size_t count, uint8_t *truths);
void truths_mark_unknown(const uint8_t *nulls, size_t count, uint8_t *truths);

/* item_set.c: the values are flat. */
MUST_USE bool test_membership(Evaluator *evaluator, Node *node, const Vector *values, size_t count, uint8_t *truths);

/* choice.c */
MUST_USE bool compute_case(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value);
MUST_USE bool compute_coalesce(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value);

/* catching.c */
MUST_USE bool compute_catching(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value);

/* dictionary_cache.c: a node's values for all the entries of a dictionary. */
typedef struct EntryValues {
    Dictionary dictionary;
    const uint8_t *truths; /* if the node is BOOLEAN */
} EntryValues;

/* If the node reads one column, that is a dictionary vector, and it pays: gives the values and the frame's codes.
 * Otherwise sets `values` to NULL. */
MUST_USE bool evaluate_by_entry(Evaluator *evaluator, Node *node, const EvaluationFrame *frame,
                                const EntryValues **values, const uint32_t **codes);
