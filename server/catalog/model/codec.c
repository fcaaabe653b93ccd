#include "catalog/model/codec.h"

void encode_fields(Encoder *out, FieldList fields)
{
    encode_number(out, fields.count);
    for (size_t i = 0; i < fields.count; i++)
        encode_number(out, fields.items[i]);
}

FieldList decode_fields(Context *cx, Decoder *in)
{
    FieldList fields = {0};
    for (size_t left = decode_count(in); left > 0; left--) {
        uint64_t field = decode_number(in);
        in->is_damaged |= field >= MODEL_MAX_FIELDS;
        list_push(cx, &fields, (FieldId)field);
    }
    fields.capacity = 0;
    return fields;
}

static void encode_field_set(Encoder *out, const FieldSet *set)
{
    size_t words = FIELD_SET_WORDS;
    while (words > 0 && !set->words[words - 1])
        words--;
    encode_number(out, words);
    for (size_t i = 0; i < words; i++)
        encode_number(out, set->words[i]);
}

static FieldSet decode_field_set(Decoder *in)
{
    FieldSet set = {0};
    size_t words = decode_count(in);
    in->is_damaged |= words > FIELD_SET_WORDS;
    for (size_t i = 0; i < words && !in->is_damaged; i++)
        set.words[i] = decode_number(in);
    return set;
}

static void encode_table(Encoder *out, const ModelTable *table)
{
    encode_number(out, table->table);
    encode_text(out, table->alias);
    encode_number(out, table->is_left);
    encode_exprs(out, table->on);
}

static ModelTable decode_table(Context *cx, Decoder *in)
{
    ModelTable table = {.table = decode_number(in)};
    table.alias = decode_required_text(in);
    table.is_left = decode_number(in);
    table.on = decode_exprs(cx, in);
    return table;
}

static void encode_field(Encoder *out, const ModelField *field)
{
    encode_number(out, field->kind);
    encode_text(out, field->name);
    if (field->kind == FIELD_PARTIAL)
        encode_call(out, &field->call);
    else if (field->kind != FIELD_DROPPED)
        encode_expr(out, field->expr);
}

static ModelField decode_field(Context *cx, Decoder *in)
{
    ModelField field = {.kind = (FieldKind)decode_choice(in, FIELD_PARTIAL + 1)};
    field.name = decode_text(in);
    if (field.kind == FIELD_PARTIAL)
        field.call = decode_call(cx, in);
    else if (field.kind != FIELD_DROPPED)
        field.expr = decode_expr(cx, in);
    return field;
}

static void encode_measure(Encoder *out, const ModelMeasure *measure)
{
    encode_text(out, measure->name);
    encode_call(out, &measure->call);
    encode_field_set(out, &measure->fields);
}

static ModelMeasure decode_measure(Context *cx, Decoder *in)
{
    ModelMeasure measure = {.name = decode_text(in)};
    measure.call = decode_call(cx, in);
    measure.fields = decode_field_set(in);
    return measure;
}

static void encode_index(Encoder *out, const ModelIndex *index)
{
    encode_number(out, index->id);
    encode_text(out, index->name);
    encode_text(out, index->group);
    encode_number(out, index->cuboid);
    encode_number(out, index->is_table);
    encode_number(out, index->was_faulty);
    encode_fields(out, index->order);
    encode_field_set(out, &index->fields);
}

static ModelIndex decode_index(Context *cx, Decoder *in)
{
    ModelIndex index = {.id = (uint32_t)decode_number(in)};
    index.name = decode_required_text(in);
    index.group = decode_text(in);
    index.cuboid = decode_number(in);
    index.is_table = decode_number(in);
    index.was_faulty = decode_number(in);
    index.order = decode_fields(cx, in);
    index.fields = decode_field_set(in);
    return index;
}

static void encode_field_lists(Encoder *out, FieldLists lists)
{
    encode_number(out, lists.count);
    for (size_t i = 0; i < lists.count; i++)
        encode_fields(out, lists.items[i]);
}

static FieldLists decode_field_lists(Context *cx, Decoder *in)
{
    FieldLists lists = {0};
    for (size_t left = decode_count(in); left > 0; left--)
        list_push(cx, &lists, decode_fields(cx, in));
    return lists;
}

static void encode_group(Encoder *out, const AggregateGroup *group)
{
    encode_text(out, group->name);
    encode_fields(out, group->includes);
    encode_fields(out, group->mandatory);
    encode_field_lists(out, group->hierarchies);
    encode_field_lists(out, group->joints);
    encode_number(out, group->max_dimensions);
    encode_field_set(out, &group->measures);
}

static AggregateGroup decode_group(Context *cx, Decoder *in)
{
    AggregateGroup group = {.name = decode_required_text(in)};
    group.includes = decode_fields(cx, in);
    group.mandatory = decode_fields(cx, in);
    group.hierarchies = decode_field_lists(cx, in);
    group.joints = decode_field_lists(cx, in);
    group.max_dimensions = (uint32_t)decode_number(in);
    group.measures = decode_field_set(in);
    return group;
}

#define ENCODE_LIST(out, list, encode_item)       \
    do {                                          \
        encode_number(out, (list).count);         \
        for (size_t i = 0; i < (list).count; i++) \
            encode_item(out, &(list).items[i]);   \
    } while (0)

#define DECODE_LIST(cx, in, list, decode_item)                            \
    for (size_t left = decode_count(in); left > 0 && !failed(cx); left--) \
    list_push(cx, list, decode_item(cx, in))

void encode_model(Encoder *out, const Model *model)
{
    encode_number(out, model->is_automatic);
    encode_number(out, model->view);
    encode_number(out, model->is_paused);
    encode_signed(out, model->build_every);
    encode_signed(out, model->refresh_every);
    encode_number(out, model->partition);
    encode_number(out, model->last_index_id);
    encode_exprs(out, model->filter);
    encode_fields(out, model->subpartitions);
    ENCODE_LIST(out, model->tables, encode_table);
    ENCODE_LIST(out, model->fields, encode_field);
    ENCODE_LIST(out, model->measures, encode_measure);
    ENCODE_LIST(out, model->indexes, encode_index);
    ENCODE_LIST(out, model->groups, encode_group);
}

void decode_model(Context *cx, Decoder *in, Model *model)
{
    model->is_automatic = decode_number(in);
    model->view = decode_number(in);
    model->is_paused = decode_number(in);
    model->build_every = decode_signed(in);
    model->refresh_every = decode_signed(in);
    model->partition = (StoredColumnId)decode_number(in);
    model->last_index_id = (uint32_t)decode_number(in);
    model->filter = decode_exprs(cx, in);
    model->subpartitions = decode_fields(cx, in);
    DECODE_LIST(cx, in, &model->tables, decode_table);
    DECODE_LIST(cx, in, &model->fields, decode_field);
    DECODE_LIST(cx, in, &model->measures, decode_measure);
    DECODE_LIST(cx, in, &model->indexes, decode_index);
    DECODE_LIST(cx, in, &model->groups, decode_group);
}
