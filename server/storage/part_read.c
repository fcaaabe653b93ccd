/* Reading a column at given rows, outside a scan. */
#include "storage/column.h"

/* Decodes the leading rows that share a block, and says how many they are; 0 on failure. */
static size_t read_from_one_block(Context *cx, Arena *arena, const PartColumn *column, const uint32_t *rows,
                                  size_t count, Vector out)
{
    uint16_t places[BLOCK_ROWS];
    size_t block = rows[0] / BLOCK_ROWS, taken = 0;
    for (; taken < MIN(count, (size_t)BLOCK_ROWS) && rows[taken] / BLOCK_ROWS == block; taken++)
        places[taken] = rows[taken] % BLOCK_ROWS;
    return column_decode(cx, arena, column, block, places, taken, out) ? taken : 0;
}

bool part_read(Context *cx, Arena *arena, Part *part, StoredColumnId id, Physical physical, Value missing,
               const uint32_t *rows, size_t count, Vector *out)
{
    PartColumn *column = part_column(cx, arena, part, id, physical, missing);
    if (!column || !part_load_column(cx, part, column) ||
        !vector_new(cx, arena, physical, count + PACKED_WRITE_SLACK, column->header.null_count > 0, out))
        return false;
    for (size_t done = 0; done < count && !failed(cx);)
        done += read_from_one_block(cx, arena, column, rows + done, count - done, vector_slice(*out, done));
    return !failed(cx);
}
