/* folder_keys.h: the columns that Hive-style folders such as year=2024/city=Oslo give to the files below them. */
#pragma once
#include "source/source_file.h"

typedef struct FolderKey {
    const char *name;
    String value; /* a field, as fields.h has them */
} FolderKey;

typedef LIST(FolderKey) FolderKeyList;

MUST_USE bool folder_keys_of(Context *cx, const char *path, FolderKeyList *keys);

/* Adds a column for each key of the first path that the columns lack, of a type that suits all the paths. */
MUST_USE bool folder_keys_describe(Context *cx, const char *const *paths, size_t count, SourceColumnList *columns);

MUST_USE bool folder_key_value(Context *cx, const char *file_name, FolderKey key, const SourceColumn *column,
                               Value *value);
