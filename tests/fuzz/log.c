/* The contents of a log frame, with true checksums: the service recovers from it, and then uses what it found. From
 * any "ALOG" on, the input goes into the file as it is, as the remains of a later frame. */
#include <stdio.h>

#include "service/system/system_view.h"
#include "storage/commit_log.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/part.h"
#include "tests/fuzz/sandbox.h"

static const char *const statements[] = {
    "SELECT * FROM sales s LEFT JOIN shops h ON s.shop = h.id",
    "SELECT * FROM kinds",
    "SELECT twice(shop) FROM dear",
    ("SELECT town, SUM(price), COUNT(DISTINCT note), APPROX_COUNT_DISTINCT(shop), PERCENTILE_APPROX(price, 0.5) "
     "FROM sales s JOIN shops h ON s.shop = h.id GROUP BY town"),
    "UPSERT INTO shops (id) VALUES (2), (4)",
    "INSERT INTO sales VALUES (1, DATE '2024-01-06', 1, 'nib')",
    "BUILD MODEL takings",
    "ALTER STREAM feed SET (SECURITY_PROTOCOL 'plaintext')",
    "DROP USER clerk",
    "DROP TABLE shops CASCADE",
};

static void write_log(Context *cx, const char *directory, uint64_t first_commit, String input)
{
    const char *torn = memmem(input.data, input.length, "ALOG", 4);
    String contents = {input.data, torn ? (size_t)(torn - input.data) : input.length};
    Buffer frame = {0};
    REQUIRE(commit_log_start_frame(cx, &frame) && buffer_append(cx, &frame, contents.data, contents.length));
    char *end = frame.data + frame.length;
    for (char *at = frame.data; (at = memmem(at, (size_t)(end - at), PART_MAGIC, strlen(PART_MAGIC))); at++)
        repair_part_checksums(at, (size_t)(end - at));

    CommitLog log = commit_log_in(directory);
    REQUIRE(commit_log_append(cx, &log, first_commit, &frame) && file_truncate(cx, &log.file, log.end));
    REQUIRE(file_write_at(cx, &log.file, log.end, (String){torn, input.length - contents.length}));
    commit_log_close(&log);
    buffer_free(&frame);
}

static void use_everything(Sandbox *sandbox)
{
    for (size_t i = 0; i < system_view_count; i++) {
        char query[128];
        snprintf(query, sizeof query, "SELECT * FROM %s.\"%s\"", system_views[i]->schema, system_views[i]->name);
        sandbox_run(sandbox, (Request){string_of(query)});
    }
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        sandbox_run(sandbox, (Request){string_of(statements[i])});
}

void fuzz_log(String input)
{
    static uint64_t first_commit;
    Sandbox *sandbox = sandbox_after("");
    if (!first_commit) {
        sandbox->is_forged = true;
        sandbox_refresh(sandbox);
        first_commit = sandbox->commit + 1;
    }
    sandbox_restore(sandbox);
    Context cx;
    context_init(&cx, NULL);
    write_log(&cx, path_join(&cx, sandbox->config.data_directory, "log"), first_commit, input);
    context_free(&cx);
    if (sandbox_open(sandbox))
        use_everything(sandbox);
    sandbox_restore(sandbox);
}
