#include "catalog/definition.h"

#include "catalog/entry.h"

struct Decoded {
    Counted counted;
    Arena arena;
    const void *form;
};

#define OBJECT_KIND_WORD(NAME, word) word,

const char *object_kind_name(ObjectKind kind)
{
    static const char *const words[] = {OBJECT_KINDS(OBJECT_KIND_WORD)};
    return words[kind];
}

const char *object_noun(const Object *object)
{
    return entry_of(object)->table.view_text ? "view" : object_kind_name(object->kind);
}

static void release_definition(void *self)
{
    Definition *definition = self;
    counted_release(atomic_load(&definition->decoded));
    arena_free(&definition->arena);
}

static void decode_payload(Context *cx, Definition *definition)
{
    const Object *object = &definition->object;
    Decoder in = {object->payload};
    if (object->kind == OBJECT_PROJECT)
        project_decode(cx, &in, object, &definition->project);
    else if (object->kind == OBJECT_TABLE)
        table_decode(cx, &in, object, &definition->table);
    else if (object->kind == OBJECT_FUNCTION)
        sql_function_decode(cx, &in, object, &definition->function);
    if (in.is_damaged)
        context_record_error(cx, (Span){0}, SQLSTATE_DATA_DAMAGED, "the definition of \"%s\" is damaged", object->name);
}

Definition *definition_new(Context *cx, const Object *object)
{
    Definition *definition = counted_new(cx, sizeof *definition, release_definition);
    if (!definition)
        return NULL;
    Context own;
    context_init(&own, NULL);
    size_t count = object->dependencies.count;
    definition->object = (Object){
        .kind = object->kind,
        .id = object->id,
        .parent = object->parent,
        .name = arena_text(&own, string_of(object->name ? object->name : "")),
        .payload = {arena_text(&own, object->payload), object->payload.length},
        .dependencies = {arena_copy(&own, object->dependencies.items, count, sizeof(Dependency)), count},
    };
    if (!failed(&own))
        decode_payload(&own, definition);
    definition->arena = own.arena;
    if (context_take_error(cx, &own))
        return definition;
    counted_release(definition);
    return NULL;
}

void definition_encode(Encoder *out, const Definition *definition)
{
    const Object *object = &definition->object;
    encode_number(out, object->kind);
    encode_number(out, object->parent);
    encode_text(out, object->name);
    encode_bytes(out, object->payload);
    encode_number(out, object->dependencies.count);
    for (size_t i = 0; i < object->dependencies.count; i++) {
        const Dependency *dependency = &object->dependencies.items[i];
        encode_number(out, dependency->object);
        encode_number(out, dependency->column);
        encode_number(out, dependency->is_automatic);
        encode_number(out, dependency->is_by_name);
    }
}

Definition *definition_decode(Context *cx, Decoder *in, ObjectId id)
{
    uint64_t kind = decode_number(in);
    if (kind >= OBJECT_KIND_COUNT)
        return fail(cx, SQLSTATE_NOT_SUPPORTED, "the catalog holds a kind of object that needs a newer Ashlar");
    Object object = {.kind = (ObjectKind)kind, .id = id, .parent = decode_number(in)};
    object.name = decode_required_text(in);
    object.payload = decode_bytes(in);
    for (size_t count = decode_count(in); count > 0; count--) {
        Dependency dependency = {.object = decode_number(in)};
        dependency.column = (StoredColumnId)decode_number(in);
        dependency.is_automatic = decode_number(in);
        dependency.is_by_name = decode_number(in);
        list_push(cx, &object.dependencies, dependency);
    }
    return failed(cx) ? NULL : definition_new(cx, &object);
}

static void release_decoded(void *self)
{
    arena_free(&((Decoded *)self)->arena);
}

const void *object_decoded(Context *cx, const Object *object, ObjectDecoder decoder)
{
    Definition *definition = entry_of(object)->definition;
    if (definition->is_unsound)
        return fail(cx, SQLSTATE_DATA_DAMAGED, "%s \"%s\" names a table or column that is missing",
                    object_kind_name(object->kind), object->name);
    Decoded *known = atomic_load(&definition->decoded);
    if (known)
        return known->form;
    Decoded *decoded = counted_new(cx, sizeof *decoded, release_decoded);
    if (!decoded)
        return NULL;
    Context own;
    context_init(&own, NULL);
    decoded->form = decoder(&own, object);
    decoded->arena = own.arena;
    if (context_take_error(cx, &own) && atomic_compare_exchange_strong(&definition->decoded, &known, decoded))
        return decoded->form;
    counted_release(decoded);
    return known ? known->form : NULL;
}
