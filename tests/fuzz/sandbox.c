#include "tests/fuzz/sandbox.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "catalog/project.h"
#include "io/file.h"
#include "service/access/account.h"
#include "shared/utf8.h"
#include "tests/fuzz/fuzz.h"

enum {
    MOST_ROWS = 5000
};

static Sandbox *sandboxes;

static uint64_t latest_commit(const Sandbox *sandbox)
{
    const Snapshot *snapshot = database_acquire(sandbox->service->database);
    uint64_t commit = snapshot_commit(snapshot);
    snapshot_release(snapshot);
    return commit;
}

bool sandbox_open(Sandbox *sandbox)
{
    context_init(&sandbox->service_cx, NULL);
    sandbox->service = service_open(&sandbox->service_cx, &sandbox->config);
    check_error(&sandbox->service_cx.error);
    if (!sandbox->service) {
        REQUIRE(failed(&sandbox->service_cx));
        context_free(&sandbox->service_cx);
        return false;
    }
    const Snapshot *snapshot = database_acquire(sandbox->service->database);
    sandbox->admin.user = snapshot_find(snapshot, OBJECT_USER, 0, ADMIN_USER)->id;
    sandbox->commit = snapshot_commit(snapshot);
    snapshot_release(snapshot);
    return true;
}

static void close_service(Sandbox *sandbox)
{
    if (!sandbox->service)
        return;
    service_interrupt(sandbox->service);
    service_close(sandbox->service);
    context_free(&sandbox->service_cx);
    sandbox->service = NULL;
}

static void close_all(void)
{
    for (Sandbox *sandbox = sandboxes; sandbox; sandbox = sandbox->next)
        close_service(sandbox);
}

static void copy_tree(Context *cx, const char *from, const char *to)
{
    struct stat status;
    REQUIRE(stat(from, &status) == 0);
    if (S_ISREG(status.st_mode)) {
        String bytes;
        REQUIRE(file_map(cx, from, &bytes) && file_save(cx, to, bytes));
        return;
    }
    TextList names = {0};
    REQUIRE(directory_list(cx, from, &names) && directory_create(cx, to));
    for (size_t i = 0; i < names.count; i++)
        copy_tree(cx, path_join(cx, from, names.items[i]), path_join(cx, to, names.items[i]));
}

void sandbox_restore(Sandbox *sandbox)
{
    close_service(sandbox);
    remove_tree(sandbox->config.data_directory);
    Context cx;
    context_init(&cx, NULL);
    copy_tree(&cx, sandbox->original, sandbox->config.data_directory);
    context_free(&cx);
}

void sandbox_refresh(Sandbox *sandbox)
{
    if (sandbox->service && latest_commit(sandbox) == sandbox->commit)
        return;
    sandbox_restore(sandbox);
    REQUIRE(sandbox_open(sandbox));
}

static void check_result(const Sandbox *sandbox, Reply *reply, const Result *result)
{
    for (size_t i = 0; i < result->column_count; i++)
        REQUIRE(utf8_is_valid(result->columns[i].name));
    for (Batch batch; reply_next_batch(reply, &batch);)
        for (size_t i = 0; i < result->column_count; i++)
            (sandbox->is_forged ? touch_column : check_column)(result->columns[i].type, &batch.columns[i], batch.count);
}

void sandbox_run(Sandbox *sandbox, Request request)
{
    request.project = DEFAULT_PROJECT;
    request.peer = "nowhere";
    request.toggles.max_rows = MOST_ROWS;
    request.toggles.no_cache = true;
    Reply *reply = reply_new(sandbox->service, sandbox->admin);
    reply_start(reply, &request);
    for (const Result *result; (result = reply_next_result(reply));)
        check_result(sandbox, reply, result);
    check_error(reply_finish(reply).error);
    reply_free(reply);
}

static void run_statement_records(Sandbox *sandbox, String script)
{
    while (script.length > 0) {
        String line = take_until(&script, '\n');
        if (line.length < strlen("statement") || memcmp(line.data, "statement", strlen("statement")) != 0)
            continue;
        const char *end = memmem(script.data, script.length, "\n\n", 2);
        sandbox_run(sandbox, (Request){{script.data, end ? (size_t)(end - script.data) : script.length}});
    }
}

static Sandbox *sandbox_new(const char *script, String text)
{
    static unsigned count;
    Sandbox *sandbox = calloc(1, sizeof *sandbox);
    REQUIRE(sandbox && (sandboxes || atexit(close_all) == 0));
    Context *cx = &sandbox->cx;
    sandbox->next = sandboxes;
    sandboxes = sandbox;
    sandbox->script = arena_text(cx, string_of(script));
    sandbox->original = arena_printf(cx, "%s/%u-original", fuzz_scratch(), ++count);

    Config *config = &sandbox->config;
    config_init(config);
    config->data_directory = arena_printf(cx, "%s/%u", fuzz_scratch(), count);
    config->spill_directory = path_join(cx, config->data_directory, "spill");
    config->history_size = 16 << 10;
    REQUIRE(sandbox_open(sandbox));
    run_statement_records(sandbox, text);
    close_service(sandbox);
    copy_tree(cx, config->data_directory, sandbox->original);
    config->limits.query_memory = 64 << 20;
    config->limits.query_timeout = SANDBOX_TIMEOUT;
    return sandbox;
}

Sandbox *sandbox_after(const char *script)
{
    for (Sandbox *sandbox = sandboxes; sandbox; sandbox = sandbox->next)
        if (strcmp(sandbox->script, script) == 0)
            return sandbox;
    Context cx;
    context_init(&cx, NULL);
    String text = STRING("");
    Sandbox *sandbox = !*script || file_map(&cx, source_path(&cx, script), &text) ? sandbox_new(script, text) : NULL;
    context_free(&cx);
    return sandbox;
}
