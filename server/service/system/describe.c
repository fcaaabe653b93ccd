#include "service/system/describe.h"

#include "shared/type_table.h"

bool run_describe(Statement *statement)
{
    static const RowsColumn columns[] = {
        {"COLUMN_NAME", TYPE_VARCHAR}, {"TYPE_NAME", TYPE_VARCHAR}, {"IS_NULLABLE", TYPE_BOOLEAN}};
    Binder *binder = statement_binder(statement, 0);
    const Rel *all = binder ? bind_whole_table(binder, statement->ast->name) : NULL;
    Rows *rows = all ? statement_return_rows(statement, columns, COUNT_OF(columns)) : NULL;
    for (size_t i = 0; rows && i < all->columns.count; i++) {
        Column column = all->columns.items[i];
        rows_add(rows, text_value(column.name), text_value(TYPE_TEXT(column.type)),
                 integer_value(column.type.nullable));
    }
    return !failed(statement->cx);
}
