/* kylin_metadata.h: the JSON files of an Apache Kylin 3, 4 or 5 metadata folder, told apart by what they hold.
 * The accessors accept NULL and any type of node, so that a file can lack anything. */
#pragma once
#include <cjson/cJSON.h>

#include "base/list.h"

typedef LIST(const cJSON *) JsonList;

typedef struct KylinMetadata {
    JsonList tables, models, cubes, index_plans, streams;
} KylinMetadata;

/* Reads the folder and those under it. The trees are freed with cx. A file that is not JSON is 22000. */
MUST_USE bool kylin_read_metadata(Context *cx, const char *directory, KylinMetadata *metadata);

static inline const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* Empty unless it is a string. */
static inline const char *json_text(const cJSON *node)
{
    return node && cJSON_IsString(node) ? node->valuestring : "";
}

static inline const char *json_text_at(const cJSON *object, const char *key)
{
    return json_text(json_get(object, key));
}

/* Of a number or a string of digits; otherwise 0. */
int64_t json_integer(const cJSON *node);

static inline const cJSON *json_first(const cJSON *array)
{
    return array && cJSON_IsArray(array) ? array->child : NULL;
}

#define JSON_EACH(item, array) for (const cJSON *(item) = json_first(array); (item); (item) = (item)->next)

/* DATABASE.NAME, where the database may be left out; NULL if there is no such table. Names ignore case. */
const cJSON *kylin_find_table(const KylinMetadata *metadata, const char *name);
const cJSON *kylin_find_column(const cJSON *table, const char *name);

/* The name in upper case, as SQL. Empty after a failure. */
const char *kylin_name(Context *cx, const char *name);
const char *kylin_schema_name(Context *cx, const cJSON *table);
