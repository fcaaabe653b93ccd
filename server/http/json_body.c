#include "http/json_body.h"

#include <errno.h>

#include "shared/ascii.h"
#include "shared/number_text.h"
#include "shared/utf8.h"

enum {
    NODE_BYTES = sizeof(cJSON) + 32 /* with its name and a short value */
};

void json_wrong_form(Context *cx, const cJSON *member, const char *form)
{
    context_record_error(cx, (Span){0}, SQLSTATE_BAD_ARGUMENT, "\"%s\" in the request must be %s", member->string,
                         form);
}

const cJSON *json_member(const cJSON *object, const char *name)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(member) ? NULL : member;
}

const char *json_text(Context *cx, const cJSON *object, const char *name)
{
    const cJSON *member = json_member(object, name);
    if (member && !cJSON_IsString(member))
        json_wrong_form(cx, member, "a string");
    return cJSON_GetStringValue(member);
}

bool json_flag(Context *cx, const cJSON *object, const char *name, bool otherwise)
{
    const cJSON *member = json_member(object, name);
    if (!member)
        return otherwise;
    bool flag = cJSON_IsTrue(member);
    if (!cJSON_IsBool(member) &&
        !(cJSON_IsString(member) && parse_boolean(string_of(member->valuestring), &flag) == PARSE_OK))
        json_wrong_form(cx, member, "true or false");
    return flag;
}

uint64_t json_count(Context *cx, const cJSON *object, const char *name)
{
    const cJSON *member = json_member(object, name);
    if (!member)
        return 0;
    int64_t count = -1;
    if (cJSON_IsNumber(member) && member->valuedouble >= 0)
        count = member->valuedouble < 0x1p63 ? (int64_t)member->valuedouble : INT64_MAX;
    else if (cJSON_IsString(member) && parse_integer(string_of(member->valuestring), &count) != PARSE_OK)
        count = -1;
    if (count < 0)
        json_wrong_form(cx, member, "a whole number that is not negative");
    return (uint64_t)MAX(count, 0);
}

/* cJSON would cut a string at a zero, which could turn one statement into another. */
static bool has_zero(String text)
{
    const char *end = text.data + text.length;
    for (const char *at = text.data; at < end && (at = memchr(at, '\\', (size_t)(end - at))); at += 2)
        if (end - at >= 6 && memcmp(at, "\\u0000", 6) == 0)
            return true;
    return memchr(text.data, '\0', text.length) != NULL;
}

/* At most what the tree will take. */
static size_t tree_bytes(String text)
{
    size_t nodes = 1;
    for (size_t i = 0; i < text.length; i++)
        nodes += (size_t)((text.data[i] == ',') | (text.data[i] == '['));
    return text.length + nodes * NODE_BYTES;
}

typedef struct Tree {
    cJSON *root;
    Budget *budget;
    size_t bytes;
} Tree;

static void free_tree(void *argument)
{
    Tree *tree = argument;
    cJSON_Delete(tree->root);
    budget_release(tree->budget, tree->bytes);
}

static const cJSON *parse_object(Context *cx, String text)
{
    Tree *tree = arena_new(cx, Tree);
    if (!tree)
        return NULL;
    *tree = (Tree){.budget = cx->arena.budget, .bytes = tree_bytes(text)};
    if (!budget_charge(tree->budget, tree->bytes)) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    const char *end = text.data;
    errno = 0; /* cJSON has no other way to tell a lack of memory from bad text */
    tree->root = cJSON_ParseWithLengthOpts(text.data, text.length, &end, false);
    if (!tree->root && errno == ENOMEM)
        context_record_out_of_memory(cx);
    if (!context_defer(cx, free_tree, tree) || failed(cx))
        return NULL;
    if (!cJSON_IsObject(tree->root) || end != text.data + text.length)
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "the request is not a JSON object (at byte %td)", end - text.data);
    return tree->root;
}

const cJSON *json_body_read(Context *cx, String text)
{
    text = ascii_trim(text);
    if (text.length == 0)
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "the request has no body");
    if (!utf8_is_valid(text))
        return fail(cx, SQLSTATE_BAD_ENCODING, "the request is not valid UTF-8");
    if (has_zero(text))
        return fail(cx, SQLSTATE_BAD_ENCODING, "the request holds a zero character; send such text as a parameter");
    return parse_object(cx, text);
}
