/* parquet.h: reads the flat columns of a Parquet file, a row group to a thread. Columns are matched by name, or in
 * order if no name matches, and converted as INSERT converts. */
#pragma once
#include "source/source_file.h"

MUST_USE SourceFile *parquet_open(Context *cx, const SourceFile *source);
