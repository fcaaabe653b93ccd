#include "source/kafka/message_fields.h"

#include <stdlib.h>

#include "shared/ascii.h"
#include "shared/utf8.h"
#include "source/text/json_lines.h"
#include "vector/vector.h"

enum {
    REMEMBERED_KEYS = 128,
    REMEMBERED_KEY_BYTES = 256
};

typedef struct KnownKey {
    String text;
    ptrdiff_t node;
} KnownKey;

/* A wanted path, or the start of one. */
typedef struct Node {
    String path;
    bool has_children;
    LIST(KnownKey) keys; /* that its objects have had, in the order met */
} Node;

struct MessageFields {
    Context *cx;
    LIST(Node) nodes; /* shortest first, so that parents come before their children */
    Node root;
    size_t *wanted;         /* the node of each path */
    FieldTable rows, inner; /* a column for each node; the second has one row */
    Node *parent;           /* whose object is being split */
    size_t next_key;
};

static bool is_separator(char character)
{
    return character == '.' || character == '_';
}

static bool spells(const char *path, String text, bool is_exact)
{
    for (size_t i = 0; i < text.length; i++) {
        char a = path[i], b = text.data[i];
        if (a != b && !(is_separator(a) && is_separator(b)) && (is_exact || ascii_upper(a) != ascii_upper(b)))
            return false;
    }
    return true;
}

static ptrdiff_t find_child(const MessageFields *fields, String parent, String key, bool is_exact)
{
    size_t start = parent.length ? parent.length + 1 : 0;
    for (size_t i = 0; i < fields->nodes.count; i++) {
        String path = fields->nodes.items[i].path;
        if (path.length == start + key.length && (!start || is_separator(path.data[start - 1])) &&
            spells(path.data, parent, false) && spells(path.data + start, key, is_exact))
            return (ptrdiff_t)i;
    }
    return JSON_KEY_IGNORED;
}

static ptrdiff_t find_loosely(const MessageFields *fields, String parent, String key)
{
    ptrdiff_t node = find_child(fields, parent, key, true);
    return node >= 0 ? node : find_child(fields, parent, key, false);
}

static ptrdiff_t find_key(void *argument, String key, size_t expected)
{
    (void)expected;
    MessageFields *fields = argument;
    Node *parent = fields->parent;
    for (size_t tried = 0; tried < parent->keys.count; tried++) {
        if (fields->next_key >= parent->keys.count)
            fields->next_key = 0;
        const KnownKey *known = &parent->keys.items[fields->next_key++];
        if (string_equal(known->text, key))
            return known->node;
    }
    ptrdiff_t node = find_loosely(fields, parent->path, key);
    bool is_kept = parent->keys.count < REMEMBERED_KEYS && key.length <= REMEMBERED_KEY_BYTES;
    const char *copy = is_kept ? arena_text(fields->cx, key) : NULL;
    if (copy)
        list_push(fields->cx, &parent->keys, (KnownKey){{copy, key.length}, node});
    return node;
}

/* Every spelling of a path's start must lead on, since a key picks only one of them. */
static void add_starts(MessageFields *fields, String path)
{
    for (size_t length = 1; length < path.length; length++) {
        String start = {path.data, length};
        if (!is_separator(path.data[length]))
            continue;
        if (find_child(fields, (String){0}, start, false) < 0)
            list_push(fields->cx, &fields->nodes, (Node){start});
        for (size_t i = 0; i < fields->nodes.count; i++) {
            Node *node = &fields->nodes.items[i];
            node->has_children |= node->path.length == length && spells(node->path.data, start, false);
        }
    }
}

static int compare_lengths(const void *a, const void *b)
{
    size_t first = ((const Node *)a)->path.length, second = ((const Node *)b)->path.length;
    return (first > second) - (first < second);
}

MessageFields *message_fields_new(Context *cx, const char *const *paths, size_t count)
{
    MessageFields *fields = arena_new(cx, MessageFields);
    if (!fields)
        return NULL;
    *fields = (MessageFields){cx, .wanted = arena_array(cx, size_t, count)};
    for (size_t i = 0; i < count; i++)
        if (find_child(fields, (String){0}, string_of(paths[i]), true) < 0)
            list_push(cx, &fields->nodes, (Node){string_of(paths[i])});
    for (size_t i = 0; i < count; i++)
        add_starts(fields, string_of(paths[i]));
    if (!field_table_init(cx, &fields->rows, fields->nodes.count, VECTOR_CAPACITY + 1) ||
        !field_table_init(cx, &fields->inner, fields->nodes.count, 1))
        return NULL;
    if (fields->nodes.items)
        qsort(fields->nodes.items, fields->nodes.count, sizeof(Node), compare_lengths);
    for (size_t i = 0; i < count; i++)
        fields->wanted[i] = (size_t)find_child(fields, (String){0}, string_of(paths[i]), true);
    return fields;
}

/* Splits a copy of the text, made into one line, into the table's first row. */
static bool split_object(MessageFields *fields, Arena *arena, Node *parent, String text, FieldTable *table)
{
    char *copy = scratch_array(fields->cx, arena, char, TEXT_FRONT_SLACK + text.length + 1);
    if (!copy)
        return false;
    char *line = memcpy(copy + TEXT_FRONT_SLACK, text.data, text.length), *end = line + text.length;
    *end = '\n';
    for (char *at = rawmemchr(line, '\n'); at < end; at = rawmemchr(at, '\n'))
        *at = ' ';
    fields->parent = parent;
    fields->next_key = 0;
    json_lines_split((JsonKeys){find_key, fields}, &(TextCursor){line, end + 1}, table);
    return !failed(fields->cx);
}

static const char *flaw_of(const FieldTable *table)
{
    if (table->count == 0)
        return "the message is empty";
    if (table->records->flaw == FLAW_NONE)
        return NULL;
    return table->records->flaw == FLAW_REPEATED_KEY ? "the message gives a field twice"
                                                     : "the message is not one JSON object";
}

static bool is_absent(String field)
{
    return field.length == 0 && !field_was_quoted(field);
}

static bool is_object(String field)
{
    return field.length > 0 && field.data[0] == '{' && !field_was_quoted(field);
}

bool message_fields_split(MessageFields *fields, Arena *arena, size_t row, String message, const char **flaw)
{
    FieldTable own = fields->rows;
    own.fields += row;
    if (!utf8_is_valid(message))
        *flaw = "the message is not UTF-8 text";
    else if (split_object(fields, arena, &fields->root, message, &own))
        *flaw = flaw_of(&own);
    else
        return false;
    for (size_t i = 0; i < fields->nodes.count && !*flaw; i++) {
        Node *node = &fields->nodes.items[i];
        if (!node->has_children || !is_object(*field_column(&own, i)))
            continue;
        if (!split_object(fields, arena, node, *field_column(&own, i), &fields->inner))
            return false;
        *flaw = flaw_of(&fields->inner);
        for (size_t child = i + 1; child < fields->nodes.count; child++)
            if (is_absent(*field_column(&own, child)))
                *field_column(&own, child) = fields->inner.fields[child];
    }
    for (size_t i = 0; *flaw && i < fields->nodes.count; i++)
        *field_column(&own, i) = field_absent();
    return true;
}

const String *message_fields_of(const MessageFields *fields, size_t path)
{
    return field_column(&fields->rows, fields->wanted[path]);
}
