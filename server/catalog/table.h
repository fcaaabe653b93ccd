/* table.h: a table or a view as one snapshot sees it. Immutable; it lasts as long as the snapshot.
 * It is an object whose parent is its schema, or its project if it is temporary. */
#pragma once
#include "catalog/object.h"
#include "storage/scan/scanner.h"

enum {
    TABLE_MAX_COLUMNS = 4096
};

/* How a source treats the values of a column, next to how they are treated here. The numbers are stored. */
typedef enum ColumnLikeness {
    LIKENESS_SAME,
    LIKENESS_COLLATED, /* text that is equal only byte for byte, but has another order */
    LIKENESS_PADDED,   /* CHAR: padded with blanks, which comparisons ignore. It may be collated too */
    LIKENESS_OPAQUE,   /* it can be read, and tested for NULL. Nothing else is known to agree */
    LIKENESS_COUNT
} ColumnLikeness;

typedef struct ExternalColumn {
    const char *name, *type; /* as the source spells them */
    ColumnLikeness likeness;
} ExternalColumn;

/* A table whose rows are in a source. It has no parts, no key and a row_count of 0. */
typedef struct ExternalTable {
    ObjectId source;                     /* 0 for any other table */
    const char *catalog, *schema, *name; /* as the source spells them; the first two may be NULL */
    uint64_t estimated_rows;             /* as of the last sync; 0 if the source did not tell */
} ExternalTable;

typedef struct TableColumn {
    StoredColumnId id; /* from 1; never given again within the table */
    const char *name;
    const char *family;       /* may be NULL. A name may repeat across families */
    Type type;                /* not nullable if NOT NULL */
    const char *default_text; /* an SQL expression; may be NULL */
    Value missing;            /* its value in rows written before it was added */
    /* The view that added the column, or 0. Such a column is left out of * and of listings, and can be named. */
    ObjectId view;
    ExternalColumn external; /* in an external table */
} TableColumn;

typedef LIST(TableColumn) TableColumnList;
typedef LIST(uint32_t) PositionList; /* places among a table's columns */

/* Declared for clients to read, and not enforced. */
typedef struct ForeignKey {
    const char *name; /* may be NULL */
    ObjectId table;   /* it may since have been dropped, and so may the columns */
    const StoredColumnId *columns, *referenced;
    size_t column_count;
} ForeignKey;

typedef LIST(ForeignKey) ForeignKeyList;

typedef struct Table {
    ObjectId id, project, schema; /* the schema is 0 for a temporary table */
    const char *name;
    TableColumnList columns;
    PositionList key;     /* the primary key, which is unique; empty if there is none */
    const char *key_name; /* may be NULL */
    PositionList order;   /* what each part is sorted by: the key if there is one */
    ForeignKeyList foreign_keys;
    /* A view's query; NULL for a table. Its unqualified names are looked up as in any query. The view's columns give
     * the names of the query's first columns.count columns, by position. */
    const char *view_text;
    bool is_temporary, is_immutable, delete_on_commit;
    bool view_names_columns; /* the view was made with a list of names */
    StoredColumnId last_column_id;
    ExternalTable external;
    ObjectIdList refused_by; /* the tables, perhaps since dropped, whose rejects or dead letters it holds */

    PartList parts;
    uint64_t row_count; /* exact */
    /* Commit numbers, which compaction leaves alone; 0 for never. An update both deletes and appends. */
    uint64_t version; /* the last change of any kind; COMMIT_PENDING means that no result may be cached */
    uint64_t last_append, last_delete;
} Table;

/* Of an OBJECT_TABLE from a snapshot, and back. */
const Table *table_of(const Object *object);
const Object *table_object(const Table *table);

static inline bool table_is_external(const Table *table)
{
    return table->external.source != 0;
}

enum {
    COLUMN_ABSENT = -1,
    COLUMN_AMBIGUOUS = -2
};

/* The place of the column with exactly this name, else of the only one ignoring case. `family` may be NULL. */
ptrdiff_t table_find_column(const Table *table, const char *family, const char *name);
/* Its place, or COLUMN_ABSENT. */
ptrdiff_t table_column_by_id(const Table *table, StoredColumnId id);

/* The column's place in the primary key, from 1; 0 if it is not part of it. */
size_t table_key_place(const Table *table, size_t position);

/* Whether listings show the column to a caller who may read those in `readable` (NULL for all). */
static inline bool table_lists_column(const Table *table, const bool *readable, size_t position)
{
    return !table->columns.items[position].view && (!readable || readable[position]);
}

static inline ScanColumn table_scan_column(const Table *table, size_t position, ColumnId id)
{
    const TableColumn *column = &table->columns.items[position];
    return (ScanColumn){.id = id, .stored = column->id, .type = column->type, .missing = column->missing};
}

/* Deleted rows may still count here: the bounds hold, but need not be tight. */
typedef struct ColumnStatistics {
    uint64_t nulls;
    double distinct; /* an estimate, without NULL */
    bool has_bounds;
    Value min, max;
} ColumnStatistics;

/* Worked out from the parts' summaries on first use, and kept until the table's parts change. */
MUST_USE const ColumnStatistics *table_statistics(Context *cx, const Table *table, size_t position);

/* Some of a table's rows: those written by commits first_commit to last_commit and, if `column` is not 0, whose
 * value there lies from low to high, or is NULL if `with_nulls`. All bounds are inclusive. */
typedef struct RowRegion {
    uint64_t first_commit, last_commit;
    StoredColumnId column; /* only an integer, date or timestamp column narrows anything */
    int64_t low, high;
    bool with_nulls;
} RowRegion;

/* False only if no row of the region was deleted, updated or truncated after `commit`. Reads no part. It errs
 * towards true: a commit's deletes are kept as bounds, and the bounds of old commits are merged. */
bool table_deleted_since(const Table *table, uint64_t commit, const RowRegion *region);

/* The commits that wrote the rows of table->parts.items[part]. */
void table_part_commits(const Table *table, size_t part, uint64_t *first, uint64_t *last);
