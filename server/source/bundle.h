/* bundle.h: several files in one upload, so that they load in one statement.
 *
 *     ASHLAR-FILES 1\n   then for each file:   <size in decimal> <name>\n<bytes>
 *
 * The last file may give - for its size, and then runs to the end. */
#pragma once
#include "source/source_file.h"

#define BUNDLE_MAGIC "ASHLAR-FILES 1\n"

typedef struct BundledFile {
    const char *name;
    FileSpan span;
} BundledFile;

typedef LIST(BundledFile) BundledFileList;

/* An upload that is not a bundle is one file, of the given name. */
MUST_USE bool bundle_list(Context *cx, FileSpan upload, const char *name, BundledFileList *files);
