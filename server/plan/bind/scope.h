/* scope.h: what a name can mean at one place in a query. Private to the binder. */
#pragma once
#include "plan/binder.h"

typedef struct ScopeColumn {
    Column column;
    const char *family; /* Phoenix's; may be NULL */
    StoredColumnId stored;
    bool is_merged;    /* USING has replaced it, so it needs its qualifier */
    bool needs_naming; /* * leaves it out. A hidden one also has no name */
    /* Stored text uses it, but the caller may not read it. It keeps its name, lest that find something else. */
    bool is_denied;
} ScopeColumn;

static inline void hide_column(ScopeColumn *column)
{
    column->column.name = NULL;
    column->needs_naming = true;
}

/* One table of a FROM clause. The columns that USING merges are a range with no name. */
typedef struct Range {
    const char *name;
    const char *schema; /* NULL unless `name` is the table's own */
    ScopeColumn *columns;
    size_t column_count;
    ObjectId object; /* the table or view, or 0 */
    bool has_hidden_columns;
    bool is_padded;     /* an outer join or a grouping set can make any of its columns NULL */
    const Expr *marker; /* if the binder marks rows: NULL in just those that an outer join made up */
} Range;

typedef LIST(Range) RangeList;

typedef struct QueryBlock QueryBlock;
typedef struct CommonTable CommonTable;
typedef struct Expansion Expansion;

/* What the clause being bound allows. */
typedef struct Clause {
    const char *name; /* for messages */
    bool aggregates, windows, aliases;
} Clause;

struct Scope {
    Binder *binder;
    Scope *parent;
    RangeList ranges;
    Clause clause;
    QueryBlock *block;          /* of a SELECT */
    CommonTable *common_table;  /* each table of a WITH has a scope of its own */
    const Expansion *expansion; /* the arguments, in the body of a user's function */
    uint64_t last_use;          /* the binder's tick when a name was last found here */
};

static inline Scope scope_within(Scope *parent, const char *clause)
{
    return (Scope){.binder = parent->binder, .parent = parent, .clause.name = clause};
}

static inline Column range_column(const Range *range, size_t index)
{
    Column column = range->columns[index].column;
    column.type.nullable |= range->is_padded;
    return column;
}

/* For a column that the statement reads. */
Column range_use_column(Binder *binder, const Range *range, size_t index);

/* Adds what * means. */
MUST_USE bool visible_columns(Binder *binder, RangeList ranges, ColumnList *columns);

MUST_USE bool range_of_columns(Context *cx, const char *name, ColumnList columns, Range *range);

/* An exact match, else the only match ignoring case. */
typedef struct NameSearch {
    const char *wanted;
    bool case_sensitive;
    bool is_exact;  /* of the best matches so far */
    unsigned count; /* how many are that good */
} NameSearch;

NameSearch name_search(const Binder *binder, const char *wanted);
/* True if the name is better than all before it. It may be NULL. */
bool name_search_offer(NameSearch *search, const char *name);

typedef struct ColumnMatch {
    const Range *range;
    size_t index;
} ColumnMatch;

/* Looks in these ranges alone. Finding nothing is no failure; an ambiguous name is. */
MUST_USE bool ranges_find_column(Binder *binder, RangeList ranges, AstPath path, ColumnMatch *match);
/* The same, but finding nothing fails too. */
MUST_USE bool ranges_require_column(Binder *binder, RangeList ranges, AstName name, ColumnMatch *match);
/* Whether [[project.]schema.]table names the range. */
bool range_has_name(const Binder *binder, const Range *range, AstPath qualifier, bool ignoring_case);

void scope_mark_used(Scope *scope);
/* The nearest scope, from this one outwards, that a name was found in after that tick; or NULL. */
Scope *scope_used_since(Scope *scope, uint64_t tick);

/* Records 42S22, with the nearest name. */
void report_missing_column(const Scope *scope, AstPath path);
