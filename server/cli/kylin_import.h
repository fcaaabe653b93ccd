/* kylin_import.h: turns Kylin's metadata into statements and runs them. What cannot be carried over is listed, and the
 * import goes on. A failure that ends it is left in the context. */
#pragma once
#include "cli/connection.h"
#include "cli/kylin_metadata.h"

typedef struct Import {
    Context *cx;
    Link *link;
    KylinMetadata metadata;
    TextList left_out;
} Import;

PRINTF_LIKE(2, 3) void import_leave_out(Import *import, const char *format, ...);

/* False if the server refused the statement; `subject` is then listed with the reason. */
PRINTF_LIKE(3, 4) bool import_run(Import *import, const char *subject, const char *format, ...);

/* As arena_printf, but empty after a failure. */
PRINTF_LIKE(2, 3) const char *import_text(Import *import, const char *format, ...);
const char *import_joined(Import *import, TextList texts, const char *separator);

void import_table(Import *import, const cJSON *table);

typedef struct KylinRole {
    const char *alias;
    const cJSON *table, *join;
} KylinRole;

typedef struct KylinModel {
    Import *import;
    const cJSON *json;
    const char *name; /* as SQL */
    LIST(KylinRole) roles;
    TextList dimensions; /* as SQL, in the order of their bits in a cuboid's number */
} KylinModel;

/* False if a table is missing, which is listed. */
bool kylin_model_open(Import *import, const cJSON *json, KylinModel *model);

/* The SQL for COLUMN, ALIAS.COLUMN or DATABASE.TABLE.COLUMN; a computed column is spelled out. */
const char *kylin_column(KylinModel *model, const char *reference);

void kylin_add_dimension(KylinModel *model, const char *column);

/* Creates the model with its dimensions. */
bool kylin_model_create(KylinModel *model);

/* Adds a measure and returns its call; NULL if it is not carried over, or needs no call. Columns that it needs to
 * have as dimensions are added to `keys`. */
const char *kylin_add_measure(KylinModel *model, const cJSON *measure, TextList *keys);

/* Each creates the model and its indexes: from its cubes, or from its index plan. */
bool import_cubes(KylinModel *model);
bool import_index_plan(KylinModel *model);

/* What the two have in common. `column` gives the SQL for one item of a list of columns. */
typedef struct KylinIndexes {
    KylinModel *model;
    const char *(*column)(KylinModel *model, const cJSON *item);
    const char *prefix; /* of the groups' names */
    TextList base;      /* the dimensions of the base cuboid, in sort order */
} KylinIndexes;

TextList kylin_columns(const KylinIndexes *indexes, const cJSON *items);
/* " KEYWORD (items)", or nothing if there are none. */
const char *kylin_clause(Import *import, const char *keyword, TextList items);
/* Its name is the prefix, an underscore and the number. */
void kylin_create_group(const KylinIndexes *indexes, size_t number, const cJSON *group, TextList measures, int64_t cap);
/* A group of one cuboid, which adds no index if another group has it. */
void kylin_create_cuboid(const KylinIndexes *indexes, const char *suffix, TextList columns, TextList measures);
/* The base cuboid, and if it lacks some of the keys that measures need, an index that has those as well. */
void kylin_create_base(const KylinIndexes *indexes, TextList keys, TextList measures);

bool text_list_has(TextList list, const char *text);
