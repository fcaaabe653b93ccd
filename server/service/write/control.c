/* The statements that act on a whole table or on the transaction. */
#include "catalog/table_deleter.h"
#include "service/ddl/support.h"
#include "service/write/writes.h"

static const Table *stored_table(Statement *statement)
{
    const Table *table = statement_table(statement);
    if (table && table->view_text)
        return fail_at(statement->cx, statement->ast->name.items[0].span, SQLSTATE_SYNTAX,
                       "\"%s\" is a view, not a table", table->name);
    return table;
}

bool run_truncate(Statement *statement)
{
    const Table *table = stored_table(statement);
    return table ? transaction_truncate(statement->cx, statement->transaction, table->id) : !failed(statement->cx);
}

bool run_compact(Statement *statement)
{
    const Table *table = stored_table(statement);
    return table && database_compact(statement->cx, transaction_database(statement->transaction), table->id);
}

bool run_checkpoint(Statement *statement)
{
    return database_checkpoint(statement->cx, transaction_database(statement->transaction));
}

bool run_begin(Statement *statement)
{
    statement_hold_transaction(statement, true);
    return true;
}

bool run_commit(Statement *statement)
{
    statement_hold_transaction(statement, false);
    return transaction_commit(statement->cx, statement->transaction);
}

bool run_rollback(Statement *statement)
{
    statement_hold_transaction(statement, false);
    transaction_rollback(statement->transaction);
    return true;
}
