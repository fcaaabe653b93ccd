/* Objects, transactions and merges, through the catalog's own interface, where a test can choose the interleaving. */
#include <ftw.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "catalog/key_search.h"
#include "catalog/table_deleter.h"
#include "catalog/table_writer.h"
#include "cube/cube.h"
#include "cube/design/model_edit.h"
#include "cube/model_rows.h"
#include "io/file.h"
#include "tests/unit/unit.h"

enum {
    KEY_COLUMN = 1,
    VALUE_COLUMN = 2,
    FILE_ROWS = 40000 /* too many for a part on the heap */
};

typedef struct Fixture {
    char directory[32];
    Database *database;
    Context cx; /* of the current step */
    Transaction *one, *other;
    ObjectId project, table;
} Fixture;

#define assert_done(f, call)                                        \
    do {                                                            \
        if (!(call))                                                \
            assert_string_equal((f)->cx.error.message, "no error"); \
    } while (0)

#define assert_refused(f, call, state)                      \
    do {                                                    \
        assert_false(call);                                 \
        assert_string_equal((f)->cx.error.sqlstate, state); \
        next_step(f);                                       \
    } while (0)

static void next_step(Fixture *f)
{
    context_free(&f->cx);
    context_init(&f->cx, NULL);
}

static void open_database(Fixture *f)
{
    assert_done(f, f->database = database_open(&f->cx, f->directory, &(DatabaseOptions){.manual_upkeep = true}));
    assert_done(f, f->one = transaction_new(&f->cx, f->database));
    assert_done(f, f->other = transaction_new(&f->cx, f->database));
}

static void close_database(Fixture *f)
{
    next_step(f);
    transaction_free(f->one);
    transaction_free(f->other);
    database_close(f->database);
}

static void commit(Fixture *f, Transaction *transaction)
{
    assert_done(f, transaction_commit(&f->cx, transaction));
    next_step(f);
}

static const Snapshot *latest(Fixture *f)
{
    return database_snapshot(&f->cx, f->database);
}

static ObjectId put_table(Fixture *f, Transaction *transaction, const char *name)
{
    TableColumn columns[] = {{KEY_COLUMN, "K", .type = {TYPE_BIGINT}, .missing = NULL_VALUE},
                             {VALUE_COLUMN, "V", .type = type_of(TYPE_BIGINT), .missing = NULL_VALUE}};
    PositionList key = {&(uint32_t){0}, 1};
    ObjectId schema = snapshot_find(latest(f), OBJECT_SCHEMA, f->project, DEFAULT_SCHEMA)->id;
    Table table = {database_new_id(f->database), f->project, schema, name, {columns, 2}, key, .order = key};
    assert_done(f, transaction_put_table(&f->cx, transaction, &table, (DependencyList){0}));
    return table.id;
}

static int set_up(void **state)
{
    Fixture *f = *state = calloc(1, sizeof *f);
    strcpy(f->directory, "/tmp/ashlar-catalog-XXXXXX");
    assert_non_null(mkdtemp(f->directory));
    open_database(f);
    f->project = snapshot_find_project(latest(f), "DEFAULT")->id;
    f->table = put_table(f, f->one, "T");
    commit(f, f->one);
    return 0;
}

static int remove_path(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    Fixture *f = *state;
    close_database(f);
    int result = nftw(f->directory, remove_path, 4, FTW_DEPTH | FTW_PHYS);
    free(f);
    return result;
}

static const Table *begin(Fixture *f, Transaction *transaction)
{
    const Snapshot *snapshot = transaction_begin_statement(&f->cx, transaction);
    assert_done(f, snapshot);
    return snapshot_table(snapshot, f->table);
}

/* Keys from `first`, with values that do not compress. */
static void write_keys(Fixture *f, Transaction *transaction, WriteMode mode, int64_t first, size_t count)
{
    TableWriter *writer = table_writer_new(&f->cx, transaction, &(WriteSpec){begin(f, transaction), mode});
    for (size_t i = 0; i < count; i++) {
        Value key = {.integer = first + (int64_t)i}, value = {.integer = (int64_t)hash_word((uint64_t)key.integer)};
        Vector columns[] = {vector_constant(PHYSICAL_INT64, &key), vector_constant(PHYSICAL_INT64, &value)};
        assert_done(f, table_writer_append(&f->cx, writer, 0, &(Batch){columns, 2, 1}, 0));
    }
    assert_done(f, table_writer_finish(&f->cx, writer, &(uint64_t){0}));
    transaction_end_statement(transaction);
    next_step(f);
}

static void commit_keys(Fixture *f, int64_t first, size_t count)
{
    write_keys(f, f->other, WRITE_INSERT, first, count);
    commit(f, f->other);
}

static int64_t address_of_key(Fixture *f, const Table *table, int64_t key)
{
    Value value = {.integer = key};
    Vector vector = vector_constant(PHYSICAL_INT64, &value);
    int64_t address = NO_ADDRESS;
    assert_done(f, find_keys(&f->cx, table, table->parts, &vector, 1, &address));
    return address;
}

static void delete_key(Fixture *f, Transaction *transaction, int64_t key)
{
    const Table *table = begin(f, transaction);
    Value address = {.integer = address_of_key(f, table, key)};
    Vector addresses = vector_constant(PHYSICAL_INT64, &address);
    TableDeleter *deleter = table_deleter_new(&f->cx, transaction, table);
    assert_done(f, table_deleter_add(&f->cx, deleter, &addresses, 1));
    assert_done(f, table_deleter_finish(&f->cx, deleter, &(uint64_t){0}));
    transaction_end_statement(transaction);
    next_step(f);
}

static const Table *committed_table(Fixture *f)
{
    return snapshot_table(latest(f), f->table);
}

static void compact(Fixture *f)
{
    assert_done(f, database_compact(&f->cx, f->database, f->table));
    next_step(f);
}

static size_t count_part_files(Fixture *f)
{
    TextList names = {0};
    assert_done(f, directory_list(&f->cx, path_join(&f->cx, f->directory, "parts"), &names));
    return names.count;
}

static void a_delete_follows_its_row_through_merges(void **state)
{
    Fixture *f = *state;
    commit_keys(f, 100, 10);
    delete_key(f, f->one, 105);
    for (int64_t key = 0; key < 50; key++)
        commit_keys(f, key, 1);
    compact(f);
    commit(f, f->one);
    const Table *table = committed_table(f);
    assert_int_equal(table->parts.count, 1);
    assert_int_equal(table->row_count, 59);
    assert_int_equal(address_of_key(f, table, 105), NO_ADDRESS);
}

static void two_deletes_of_a_row_conflict_across_a_merge(void **state)
{
    Fixture *f = *state;
    commit_keys(f, 0, 10);
    delete_key(f, f->one, 5);
    delete_key(f, f->other, 5);
    commit(f, f->other);
    compact(f);
    assert_refused(f, transaction_commit(&f->cx, f->one), SQLSTATE_CONFLICT);
    assert_int_equal(committed_table(f)->row_count, 9);
}

static void two_inserts_of_a_key_conflict_across_a_merge(void **state)
{
    Fixture *f = *state;
    commit_keys(f, 0, 10);
    write_keys(f, f->one, WRITE_INSERT, 20, 5);
    commit_keys(f, 24, 5);
    compact(f);
    assert_refused(f, transaction_commit(&f->cx, f->one), SQLSTATE_CONFLICT);
}

static void a_merged_old_row_does_not_conflict_with_its_upsert(void **state)
{
    Fixture *f = *state;
    commit_keys(f, 0, 10);
    write_keys(f, f->one, WRITE_UPSERT, 5, 2);
    commit_keys(f, 50, 5);
    compact(f);
    commit(f, f->one);
    assert_int_equal(committed_table(f)->row_count, 15);
}

static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void a_transaction_that_only_adds_rows_keeps_no_record_of_merges(void **state)
{
    Fixture *f = *state;
    commit_keys(f, 0, FILE_ROWS);
    write_keys(f, f->one, WRITE_INSERT, -1, 1);
    size_t before = heap_in_use();
    for (int64_t i = 0; i < 20; i++) {
        commit_keys(f, FILE_ROWS + i, 1);
        compact(f);
    }
    assert_in_range(heap_in_use(), 0, before + 5 * sizeof(uint32_t) * FILE_ROWS);
    delete_key(f, f->one, 5);
    commit_keys(f, -2, 1);
    compact(f);
    commit(f, f->one);
    assert_int_equal(committed_table(f)->row_count, FILE_ROWS + 21);
    assert_int_equal(address_of_key(f, committed_table(f), 5), NO_ADDRESS);
}

static void compaction_is_no_change(void **state)
{
    Fixture *f = *state;
    commit_keys(f, 10, 3);
    commit_keys(f, 0, 3);
    uint64_t version = committed_table(f)->version;
    compact(f);
    const Table *table = committed_table(f);
    assert_int_equal(table->version, version);
    assert_int_equal(table->last_delete, 0);
    Vector commits;
    assert_done(f, part_read(&f->cx, &f->cx.arena, table->parts.items[0].part, STORED_COLUMN_COMMIT, PHYSICAL_INT64,
                             NULL_VALUE, all_rows, 6, &commits));
    assert_int_equal(commits.integers[0], version);
    assert_int_equal(commits.integers[5], version - 1);
}

static bool deleted_since(Fixture *f, uint64_t commit, int64_t low, int64_t high)
{
    return table_deleted_since(committed_table(f), commit, &(RowRegion){0, commit, KEY_COLUMN, low, high});
}

static void deletes_are_remembered_by_range(void **state)
{
    Fixture *f = *state;
    commit_keys(f, 0, 1000);
    delete_key(f, f->one, 900);
    commit(f, f->one);
    uint64_t built = snapshot_commit(latest(f));
    delete_key(f, f->one, 150);
    commit(f, f->one);
    compact(f);
    close_database(f);
    open_database(f);
    assert_true(deleted_since(f, built, 100, 199));
    assert_false(deleted_since(f, built, 200, 999));
    for (int64_t key = 0; key < 100; key++) {
        delete_key(f, f->one, key);
        commit(f, f->one);
    }
    assert_true(deleted_since(f, built, 150, 150));
    assert_false(deleted_since(f, snapshot_commit(latest(f)) - 3, 100, 999));
    built = snapshot_commit(latest(f));
    assert_done(f, transaction_truncate(&f->cx, f->one, f->table));
    commit(f, f->one);
    assert_true(deleted_since(f, built, 500, 500));
}

static void a_file_goes_with_its_last_reader(void **state)
{
    Fixture *f = *state;
    write_keys(f, f->one, WRITE_INSERT, 0, FILE_ROWS);
    assert_int_equal(count_part_files(f), 1);
    transaction_rollback(f->one);
    assert_int_equal(count_part_files(f), 0);
    commit_keys(f, 0, FILE_ROWS);
    close_database(f);
    open_database(f);
    const Snapshot *reader = database_acquire(f->database);
    assert_done(f, transaction_drop(&f->cx, f->one, f->table, false));
    commit(f, f->one);
    assert_int_equal(count_part_files(f), 1);
    assert_int_not_equal(address_of_key(f, snapshot_table(reader, f->table), 7), NO_ADDRESS);
    snapshot_release(reader);
    assert_int_equal(count_part_files(f), 0);
}

static const void *decode_length(Context *cx, const Object *object)
{
    return arena_copy(cx, &object->payload.length, 1, sizeof(size_t));
}

static void an_object_keeps_its_payload_and_parts(void **state)
{
    Fixture *f = *state;
    commit_keys(f, 0, FILE_ROWS);
    commit_keys(f, -3, 3);
    Object model = {OBJECT_MODEL, database_new_id(f->database), f->project, "M", STRING("a\0b")};
    model.parts = committed_table(f)->parts;
    assert_done(f, transaction_put(&f->cx, f->one, &model));
    commit(f, f->one);
    close_database(f);
    open_database(f);
    assert_done(f, transaction_drop(&f->cx, f->one, f->table, false));
    commit(f, f->one);
    const Object *stored = snapshot_find(latest(f), OBJECT_MODEL, f->project, "m");
    assert_true(string_equal(stored->payload, model.payload));
    assert_ptr_equal(object_decoded(&f->cx, stored, decode_length), object_decoded(&f->cx, stored, decode_length));
    assert_done(f, part_verify(&f->cx, stored->parts.items[0].part));
    assert_int_equal(part_row_count(stored->parts.items[1].part), 3);
}

static ObjectId put_dependent(Fixture *f, Transaction *transaction, const char *name, Dependency dependency)
{
    Object model = {OBJECT_MODEL, database_new_id(f->database), f->project, name, .dependencies = {&dependency, 1}};
    assert_done(f, transaction_put(&f->cx, transaction, &model));
    return model.id;
}

static void dependents_refuse_or_follow_a_drop(void **state)
{
    Fixture *f = *state;
    ObjectId automatic = put_dependent(f, f->one, "AUTOMATIC", (Dependency){f->table, .is_automatic = true});
    ObjectId manual = put_dependent(f, f->one, "MANUAL", (Dependency){f->table, VALUE_COLUMN});
    commit(f, f->one);
    assert_refused(f, transaction_drop(&f->cx, f->one, f->table, false), SQLSTATE_DEPENDENT_OBJECTS);
    assert_done(f, transaction_drop_dependents(&f->cx, f->one, committed_table(f), VALUE_COLUMN, true));
    commit(f, f->one);
    assert_null(snapshot_object(latest(f), manual));
    assert_non_null(snapshot_object(latest(f), automatic));
    assert_done(f, transaction_drop(&f->cx, f->one, f->table, false));
    commit(f, f->one);
    assert_null(snapshot_object(latest(f), automatic));
}

static void concurrent_definitions_conflict(void **state)
{
    Fixture *f = *state;
    put_table(f, f->one, "U");
    put_table(f, f->other, "U");
    commit(f, f->one);
    assert_refused(f, transaction_commit(&f->cx, f->other), SQLSTATE_CONFLICT);
    assert_done(f, transaction_drop(&f->cx, f->one, f->table, false));
    put_dependent(f, f->other, "M", (Dependency){f->table});
    commit(f, f->other);
    assert_refused(f, transaction_commit(&f->cx, f->one), SQLSTATE_CONFLICT);
}

static void a_rename_conflicts_with_a_new_use_of_the_name(void **state)
{
    Fixture *f = *state;
    for (int round = 0; round < 4; round++) {
        bool renames_column = round & 1, renames_first = round & 2;
        Table table = *committed_table(f);
        table.columns.items = arena_copy(&f->cx, table.columns.items, table.columns.count, sizeof(TableColumn));
        *(renames_column ? &table.columns.items[1].name : &table.name) = arena_printf(&f->cx, "NEW%d", round);
        assert_done(f, transaction_put_table(&f->cx, f->one, &table, (DependencyList){0}));
        Dependency use = {f->table, renames_column ? VALUE_COLUMN : 0, .is_by_name = true};
        ObjectId user = put_dependent(f, f->other, "M", use);
        commit(f, renames_first ? f->one : f->other);
        assert_refused(f, transaction_commit(&f->cx, renames_first ? f->other : f->one), SQLSTATE_CONFLICT);
        if (!renames_first) {
            assert_done(f, transaction_drop(&f->cx, f->other, user, false));
            commit(f, f->other);
        }
    }
}

static void names_match_exactly_or_alone(void **state)
{
    Fixture *f = *state;
    ObjectId mixed = put_table(f, f->one, "Été"), lower = put_table(f, f->one, "t");
    for (int i = 0; i < 5000; i++)
        put_table(f, f->one, arena_printf(&f->cx, "N%d", i));
    commit(f, f->one);
    put_table(f, f->one, "n17");
    put_table(f, f->one, "éTÉ");
    assert_null(snapshot_find_table(transaction_view(&f->cx, f->one), f->project, NULL, "ÉTÉ"));
    const Snapshot *snapshot = latest(f);
    assert_int_equal(snapshot_find_table(snapshot, f->project, NULL, "ÉTÉ")->id, mixed);
    assert_int_equal(snapshot_find_table(snapshot, f->project, "default", "t")->id, lower);
    assert_int_equal(snapshot_find_table(snapshot, f->project, NULL, "T")->id, f->table);
    assert_string_equal(snapshot_find_table(snapshot, f->project, NULL, "n17")->name, "N17");
}

static bool refuse(Context *cx, const Snapshot *snapshot, void *argument)
{
    *(uint64_t *)argument = snapshot_commit(snapshot);
    return reject(cx, SQLSTATE_CONFLICT, "refused");
}

static void a_check_sees_the_latest_commit(void **state)
{
    Fixture *f = *state;
    uint64_t checked = 0;
    put_table(f, f->one, "U");
    commit_keys(f, 0, 1);
    assert_refused(f, transaction_commit_checked(&f->cx, f->one, refuse, &checked), SQLSTATE_CONFLICT);
    assert_int_equal(checked, snapshot_commit(latest(f)));
}

#define CATALOG_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static const char *cure_for_counting(Fixture *f, const Model *model)
{
    const Snapshot *snapshot = latest(f);
    ModelRows rows;
    CallList calls = {0};
    IndexOutcomeList outcomes = {0};
    assert_done(f, model_rows_open(&f->cx, snapshot, model, &rows) && push_call(&f->cx, &calls, "COUNT", NULL, NULL));
    const Rel *plan = plan_grouped(&f->cx, rows.scans[FACT_ROLE], (ExprList){0}, calls);
    IndexSearch search = {snapshot, f->project, .explain = true};
    assert_done(f, cube_apply_indexes(&f->cx, &search, plan, &outcomes) == plan);
    return outcomes.items[0].cure;
}

static void a_damaged_model_only_goes_out_of_use(void **state)
{
    Fixture *f = *state;
    Context own;
    context_init(&own, NULL);
    Model *model = model_new(&own, database_new_id(f->database), f->project, "M");
    list_push(&own, &model->tables, (ModelTable){f->table, "T"});
    const Object damaged[] = {{OBJECT_SEGMENT, database_new_id(f->database), model->id, "", STRING("\x80")},
                              {OBJECT_MODEL, model->id, f->project, "M", STRING("\x80")}};
    begin(f, f->one);
    assert_done(f, transaction_put_model(&f->cx, f->one, model));
    commit(f, f->one);
    assert_string_equal(cure_for_counting(f, model), "ACCELERATE");
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        begin(f, f->one);
        assert_done(f, transaction_put(&f->cx, f->one, &damaged[i]));
        commit(f, f->one);
        assert_string_equal(cure_for_counting(f, model), "DROP MODEL M");
    }
    context_free(&own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CATALOG_TEST(a_delete_follows_its_row_through_merges),
        CATALOG_TEST(two_deletes_of_a_row_conflict_across_a_merge),
        CATALOG_TEST(two_inserts_of_a_key_conflict_across_a_merge),
        CATALOG_TEST(a_merged_old_row_does_not_conflict_with_its_upsert),
        CATALOG_TEST(a_transaction_that_only_adds_rows_keeps_no_record_of_merges),
        CATALOG_TEST(compaction_is_no_change),
        CATALOG_TEST(deletes_are_remembered_by_range),
        CATALOG_TEST(a_file_goes_with_its_last_reader),
        CATALOG_TEST(an_object_keeps_its_payload_and_parts),
        CATALOG_TEST(dependents_refuse_or_follow_a_drop),
        CATALOG_TEST(concurrent_definitions_conflict),
        CATALOG_TEST(a_rename_conflicts_with_a_new_use_of_the_name),
        CATALOG_TEST(names_match_exactly_or_alone),
        CATALOG_TEST(a_check_sees_the_latest_commit),
        CATALOG_TEST(a_damaged_model_only_goes_out_of_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
