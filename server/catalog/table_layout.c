#include "catalog/table_layout.h"

bool table_layout(Context *cx, const Table *table, TableLayout *layout)
{
    size_t count = table->columns.count;
    StoredColumnId *ids = arena_array(cx, StoredColumnId, count + 1);
    Physical *physicals = arena_array(cx, Physical, count + 1);
    SortColumn *keys = arena_array(cx, SortColumn, table->order.count);
    if (!ids || !physicals || !keys)
        return false;
    for (size_t i = 0; i < count; i++) {
        ids[i] = table->columns.items[i].id;
        physicals[i] = physical_of(table->columns.items[i].type);
    }
    ids[count] = STORED_COLUMN_COMMIT;
    physicals[count] = PHYSICAL_INT64;
    for (size_t i = 0; i < table->order.count; i++)
        keys[i].column = table->order.items[i];
    *layout =
        (TableLayout){{ids, physicals, count, table->order.items, table->order.count}, {keys, table->order.count}};
    return true;
}
