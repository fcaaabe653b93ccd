#include "cli/kylin_metadata.h"

#include "io/file.h"
#include "shared/ascii.h"
#include "sql/parser.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    MAX_FOLDER_DEPTH = 6
};

static void delete_tree(void *tree)
{
    cJSON_Delete(tree);
}

static JsonList *list_for(KylinMetadata *metadata, const cJSON *file)
{
    if (json_get(file, "fact_table"))
        return &metadata->models;
    if (json_get(file, "rowkey"))
        return &metadata->cubes;
    if (json_get(file, "rule_based_index") || json_get(file, "indexes"))
        return &metadata->index_plans;
    if (json_get(file, "columns") && *json_text_at(file, "name"))
        return &metadata->tables;
    return json_get(file, "topic") || json_get(file, "subscribe") ? &metadata->streams : NULL;
}

static bool read_file(Context *cx, const char *path, KylinMetadata *metadata)
{
    String text;
    if (!file_map(cx, path, &text))
        return false;
    cJSON *file = cJSON_ParseWithLength(text.data, text.length);
    if (!file)
        return reject(cx, SQLSTATE_BAD_DATA, "%s is not valid JSON", path);
    JsonList *list = list_for(metadata, file);
    return context_defer(cx, delete_tree, file) && (!list || list_push(cx, list, file));
}

static bool read_folder(Context *cx, const char *directory, size_t depth, KylinMetadata *metadata)
{
    TextList names = {0};
    if (!directory_list(cx, directory, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(cx, directory, names.items[i]), *extension = strrchr(names.items[i], '.');
        struct stat status;
        if (!path)
            return false;
        bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
        if (is_folder && depth < MAX_FOLDER_DEPTH && !read_folder(cx, path, depth + 1, metadata))
            return false;
        if (!is_folder && extension && strcmp(extension, ".json") == 0 && !read_file(cx, path, metadata))
            return false;
    }
    return true;
}

bool kylin_read_metadata(Context *cx, const char *directory, KylinMetadata *metadata)
{
    if (!read_folder(cx, directory, 0, metadata))
        return false;
    return metadata->tables.count || metadata->models.count ||
           reject(cx, SQLSTATE_BAD_ARGUMENT, "%s holds no table or model of Kylin's", directory);
}

int64_t json_integer(const cJSON *node)
{
    if (node && cJSON_IsNumber(node))
        return node->valuedouble >= 0 && node->valuedouble < (double)INT64_MAX ? (int64_t)node->valuedouble : 0;
    return strtoll(json_text(node), NULL, 10);
}

static const char *database_of(const cJSON *table)
{
    return *json_text_at(table, "database") ? json_text_at(table, "database") : "DEFAULT";
}

const cJSON *kylin_find_table(const KylinMetadata *metadata, const char *name)
{
    const char *dot = strchr(name, '.');
    for (size_t i = 0; i < metadata->tables.count; i++) {
        const cJSON *table = metadata->tables.items[i];
        const char *database = database_of(table);
        bool is_in_database =
            !dot || (strlen(database) == (size_t)(dot - name) && strncasecmp(database, name, strlen(database)) == 0);
        if (is_in_database && strcasecmp(json_text_at(table, "name"), dot ? dot + 1 : name) == 0)
            return table;
    }
    return NULL;
}

const cJSON *kylin_find_column(const cJSON *table, const char *name)
{
    JSON_EACH (column, json_get(table, "columns"))
        if (strcasecmp(json_text_at(column, "name"), name) == 0 && !*json_text_at(column, "cc_expr"))
            return column;
    return NULL;
}

const char *kylin_name(Context *cx, const char *name)
{
    char *upper = arena_text(cx, string_of(name));
    for (char *at = upper; at && *at; at++)
        *at = ascii_upper(*at);
    const char *quoted = upper ? sql_quote_name(cx, upper) : NULL;
    return quoted ? quoted : "";
}

const char *kylin_schema_name(Context *cx, const cJSON *table)
{
    return kylin_name(cx, database_of(table));
}
