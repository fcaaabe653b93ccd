#include "catalog/model/segment.h"

#include "catalog/model/codec.h"
#include "storage/part.h"

#include <stdlib.h>

static void encode_segment(Encoder *out, const Segment *segment)
{
    encode_number(out, segment->region.first_commit);
    encode_number(out, segment->region.last_commit);
    encode_number(out, segment->region.column);
    encode_signed(out, segment->region.low);
    encode_signed(out, segment->region.high);
    encode_number(out, segment->fact_rows);
    encode_number(out, segment->read_at);
    encode_number(out, segment->unique);
    encode_number(out, segment->matched);
    encode_signed(out, segment->built_at);
    encode_number(out, segment->pieces.count);
    for (size_t i = 0; i < segment->pieces.count; i++) {
        const Piece *piece = &segment->pieces.items[i];
        encode_number(out, piece->index);
        encode_number(out, piece->first_part);
        encode_number(out, piece->part_count);
        encode_number(out, piece->rows);
        encode_number(out, piece->bytes);
        encode_fields(out, piece->marked);
    }
}

static Piece decode_piece(Context *cx, Decoder *in, size_t part_count)
{
    Piece piece = {.index = (uint32_t)decode_number(in)};
    piece.first_part = (uint32_t)decode_number(in);
    piece.part_count = (uint32_t)decode_number(in);
    piece.rows = decode_number(in);
    piece.bytes = decode_number(in);
    piece.marked = decode_fields(cx, in);
    in->is_damaged |= (size_t)piece.first_part + piece.part_count > part_count;
    return piece;
}

static const void *decode_segment(Context *cx, const Object *object)
{
    Segment *segment = arena_new(cx, Segment);
    if (!segment)
        return NULL;
    Decoder in = {.rest = object->payload};
    segment->id = object->id;
    segment->region.first_commit = decode_number(&in);
    segment->region.last_commit = decode_number(&in);
    segment->region.column = (StoredColumnId)decode_number(&in);
    int64_t low = decode_signed(&in);
    segment->region = region_with_range(segment->region, low, decode_signed(&in));
    segment->fact_rows = decode_number(&in);
    segment->read_at = decode_number(&in);
    segment->unique = decode_number(&in);
    segment->matched = decode_number(&in);
    segment->built_at = decode_signed(&in);
    for (size_t left = decode_count(&in); left > 0; left--)
        list_push(cx, &segment->pieces, decode_piece(cx, &in, object->parts.count));
    segment->pieces.capacity = 0;
    if (failed(cx) || in.is_damaged)
        return fail(cx, SQLSTATE_DATA_DAMAGED, "the record of a segment is damaged");
    return segment;
}

int segment_compare(const void *first, const void *second)
{
    const RowRegion *a = &((const Segment *)first)->region, *b = &((const Segment *)second)->region;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return (a->first_commit > b->first_commit) - (a->first_commit < b->first_commit);
}

bool model_segments(Context *cx, const Snapshot *snapshot, const Model *model, SegmentList *segments)
{
    ObjectList objects = {0};
    if (!snapshot_children(cx, snapshot, OBJECT_SEGMENT, model->id, &objects))
        return false;
    Segment *items = scratch_array(cx, &cx->arena, Segment, objects.count);
    if (!items)
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const Segment *segment = object_decoded(cx, objects.items[i], decode_segment);
        if (!segment)
            return false;
        if (segment->region.column != model->partition)
            return reject(cx, SQLSTATE_DATA_DAMAGED, "a segment of model \"%s\" is damaged", model->name);
        items[i] = *segment;
        items[i].parts = (PartList){objects.items[i]->parts.items, objects.items[i]->parts.count};
    }
    qsort(items, objects.count, sizeof *items, segment_compare);
    *segments = (SegmentList){items, objects.count};
    return true;
}

static size_t first_piece_from(const Segment *segment, uint32_t index)
{
    size_t low = 0, high = segment->pieces.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (segment->pieces.items[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Piece *segment_piece(const Segment *segment, uint32_t index)
{
    size_t at = first_piece_from(segment, index);
    return at < segment->pieces.count && segment->pieces.items[at].index == index ? &segment->pieces.items[at] : NULL;
}

IndexSize index_size(SegmentList segments, uint32_t index)
{
    IndexSize size = {0};
    for (size_t i = 0; i < segments.count; i++) {
        const Piece *piece = segment_piece(&segments.items[i], index);
        if (piece)
            size = (IndexSize){size.segments + 1, size.rows + piece->rows, size.bytes + piece->bytes};
    }
    return size;
}

uint64_t segments_bytes(SegmentList segments)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < segments.count; i++)
        for (size_t j = 0; j < segments.items[i].pieces.count; j++)
            bytes += segments.items[i].pieces.items[j].bytes;
    return bytes;
}

bool segment_collect_parts(Context *cx, const Segment *segment, const Piece *piece, PartList *parts)
{
    for (size_t i = 0; i < piece->part_count; i++)
        list_push(cx, parts, segment->parts.items[piece->first_part + i]);
    return !failed(cx);
}

bool segment_add_piece(Context *cx, Segment *segment, uint32_t index, PartList parts, FieldList marked)
{
    Piece piece = {index, (uint32_t)segment->parts.count, (uint32_t)parts.count, .marked = marked};
    for (size_t i = 0; i < parts.count; i++) {
        piece.rows += part_row_count(parts.items[i].part);
        piece.bytes += part_byte_count(parts.items[i].part);
        list_push(cx, &segment->parts, parts.items[i]);
    }
    size_t at = first_piece_from(segment, index);
    if (failed(cx) || !list_push(cx, &segment->pieces, piece))
        return false;
    Piece *pieces = segment->pieces.items;
    memmove(pieces + at + 1, pieces + at, (segment->pieces.count - 1 - at) * sizeof *pieces);
    pieces[at] = piece;
    return true;
}

bool transaction_put_segment(Context *cx, Transaction *transaction, const Model *model, const Segment *segment)
{
    Buffer payload = buffer_for(cx);
    encode_segment(&(Encoder){cx, &payload}, segment);
    Object object = {
        .kind = OBJECT_SEGMENT, .id = segment->id, .parent = model->id, .name = "", .parts = segment->parts};
    return transaction_put_encoded(cx, transaction, object, &payload);
}
