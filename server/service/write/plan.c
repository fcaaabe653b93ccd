/* The plan of a write that is described or explained, and not run. */
#include "service/write/target.h"

const Rel *write_plan(Statement *statement, const AstStatement *write, Binder **binder, const char **heading)
{
    static const char *const verbs[] = {[STATEMENT_INSERT] = "Insert",
                                        [STATEMENT_UPSERT] = "Upsert",
                                        [STATEMENT_UPDATE] = "Update",
                                        [STATEMENT_DELETE] = "Delete",
                                        [STATEMENT_MERGE] = "Merge"};
    bool adds_rows = write->kind == STATEMENT_INSERT || write->kind == STATEMENT_UPSERT;
    WriteTarget target;
    const Rel *plan = (adds_rows ? insert_plan : change_plan)(statement, write, &target);
    if (!plan)
        return NULL;
    *binder = target.binder;
    *heading = arena_printf(statement->cx, "%s %s", verbs[write->kind], target.table->name);
    return *heading ? plan : NULL;
}
