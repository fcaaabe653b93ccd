/* statement.h: what a statement's handler is given, and how it answers.
 *
 * A handler is a line in dispatch.c's table, which declares the right that it needs and its effect. dispatch.h says
 * what the service does around each effect. It runs on the connection's thread, and returns false with the error in
 * statement->cx. Unless it says otherwise, its answer is a count of 0. */
#pragma once
#include "catalog/transaction.h"
#include "plan/binder.h"
#include "service/access/login.h"
#include "service/access/rights.h"
#include "service/request.h"
#include "service/rows.h"
#include "service/service.h"
#include "sql/statement.h"

typedef struct Caller Caller;
typedef struct Execution Execution;

typedef struct Statement {
    /* Freed when the statement ends. Its control has the budget, deadline, zone and user's name. A handler may put a
     * child here for a while, to free what each step of a long job takes. */
    Context *cx;
    const AstStatement *ast;
    Service *service;
    const Request *request; /* toggles, manual_commit, upload_path */
    const Limits *limits;
    Identity identity;
    const Caller *caller; /* the user and their rights */

    /* The connection's open transaction and temporary tables. No other handler uses it while this one runs. Without
     * a session it ends with the request. */
    Transaction *transaction;
    /* The latest commit plus the transaction's own writes, held until the statement ends, and the project in it. */
    const Snapshot *snapshot;
    const Project *project;

    /* This statement's own markers. There is always a row. A handler of EFFECT_WRITES gets every row at once; any
     * other is called once for each. */
    Parameters parameters;

    int64_t affected_rows; /* for the handler to set */
} Statement;

typedef bool (*StatementHandler)(Statement *statement);

/* Moves the snapshot and the project on to what the statement has written so far, or after a commit to the latest. */
MUST_USE bool statement_refresh(Statement *statement);

/* For BEGIN, COMMIT and ROLLBACK: whether writes wait for a COMMIT even though the request is in autocommit. */
void statement_hold_transaction(Statement *statement, bool is_held);

/* A validator over the statement's snapshot, for one row of its parameters. It knows the system views, and shows only
 * the tables, columns and rows that the caller may read. */
MUST_USE Binder *statement_binder(Statement *statement, size_t parameter_row);
/* The same, for a handler that changes something before it calls binder_new. */
BindOptions statement_bind_options(Statement *statement, size_t parameter_row);

/* The table or view of that name, as the caller sees it. */
MUST_USE const Table *statement_find_table(Statement *statement, AstPath path);

/* Takes a bound plan through the normalising rules, index matching (unless a toggle forbids it) and the cost planner.
 * The result has the plan's columns, in order. Passes a NULL on. */
MUST_USE const Rel *statement_plan(Statement *statement, const Rel *bound);

/* An execution of such a plan, under the project's scan limits and counted in the statement's history. */
MUST_USE Execution *statement_execute(Statement *statement, const Rel *planned);

/* Makes the statement answer with a table, which the handler then fills. The columns must outlive the statement. */
MUST_USE Rows *statement_return_rows(Statement *statement, const RowsColumn *columns, size_t column_count);

/* For a handler whose needs depend on what it is asked. The second records 42501. */
bool statement_has_right(const Statement *statement, Right right);
MUST_USE bool statement_require(Statement *statement, Right right);

/* Whether the caller may read every column and row of the table. Views and messages that reveal more of a table than
 * its name, such as a model's definition or statistics, must ask. */
bool statement_sees_all_of(const Statement *statement, const Table *table);
