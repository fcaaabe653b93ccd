/* Statements, through to execution. A first line of "--NAME" runs them on the tables of tests/sql/NAME.test. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/sandbox.h"

static Sandbox *sandbox_for(String sql)
{
    char line[48], name[sizeof line], script[2 * sizeof line];
    snprintf(line, sizeof line, "%.*s", (int)MIN(sql.length, sizeof line - 1), sql.data);
    if (sscanf(line, "--%[a-z_]", name) != 1)
        return NULL;
    snprintf(script, sizeof script, "tests/sql/%s.test", name);
    return sandbox_after(script);
}

void fuzz_sql(String input)
{
    Context cx;
    context_init(&cx, NULL);
    String sql = {arena_text(&cx, input), input.length};
    Sandbox *sandbox = sandbox_for(sql);
    if (!sandbox)
        sandbox = sandbox_after(SHOP_SCRIPT);
    sandbox_refresh(sandbox);
    /* A write that is rolled back spares a restore. */
    sandbox_run(sandbox, (Request){sql, .manual_commit = true});
    context_free(&cx);
}
