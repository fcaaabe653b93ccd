#define _FILE_OFFSET_BITS 64
#include "driver/spool.h"

enum {
    MEMORY_BYTES = 4 << 20
};

typedef struct Entry {
    int64_t first_row;
    uint64_t offset;
    size_t length;
} Entry;

static bool write_out(Spool *spool, void *handle, String bytes)
{
    if (!spool->file) {
        spool->file = platform_temporary_file();
        /* With no buffer, a forked child that exits has nothing to flush into the file. */
        if (!spool->file || setvbuf(spool->file, NULL, _IONBF, 0) != 0)
            return reject(handle, SQLSTATE_GENERAL, "cannot create a temporary file for the scrollable cursor");
    }
    if (fwrite(bytes.data, 1, bytes.length, spool->file) != bytes.length)
        return reject(handle, SQLSTATE_GENERAL, "cannot write the scrollable cursor's temporary file");
    return true;
}

bool spool_add(Spool *spool, void *handle, String frame, size_t row_count)
{
    Entry entry = {spool->row_count, spool->size, frame.length};
    bytes_append(&spool->index, &entry, sizeof entry);
    spool->row_count += (int64_t)row_count;
    spool->size += frame.length;
    if (spool->size <= MEMORY_BYTES) {
        bytes_append(&spool->frames, frame.data, frame.length);
    } else {
        if (!write_out(spool, handle, bytes_view(&spool->frames)) || !write_out(spool, handle, frame))
            return false;
        bytes_free(&spool->frames);
    }
    return !(spool->index.failed || spool->frames.failed) || reject_for_memory(handle);
}

static const Entry *find_entry(const Spool *spool, int64_t row)
{
    const Entry *entries = (const Entry *)spool->index.data;
    size_t low = 0, high = spool->index.length / sizeof(Entry);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (entries[middle].first_row <= row)
            low = middle;
        else
            high = middle;
    }
    return &entries[low];
}

static const char *read_back(Spool *spool, const Entry *entry)
{
    if (!spool->file)
        return spool->frames.data + entry->offset;
    bytes_clear(&spool->frames);
    char *frame = bytes_reserve(&spool->frames, entry->length);
    if (!frame || fseeko(spool->file, (off_t)entry->offset, SEEK_SET) != 0)
        return NULL;
    return fread(frame, 1, entry->length, spool->file) == entry->length ? frame : NULL;
}

bool spool_load(Spool *spool, void *handle, int64_t row, FrameReader *reader, Frame *batch, int64_t *first_row)
{
    const Entry *entry = find_entry(spool, row);
    const char *frame = read_back(spool, entry);
    *first_row = entry->first_row;
    FrameReadStatus status = frame ? frame_read(reader, (String){frame, entry->length}, batch) : FRAME_INCOMPLETE;
    if (status == FRAME_READ_NO_MEMORY || (!frame && spool->frames.failed))
        return reject_for_memory(handle);
    if (status != FRAME_READ || row >= *first_row + (int64_t)batch->row_count)
        return reject(handle, SQLSTATE_GENERAL, "cannot read the stored result back");
    return true;
}

void spool_free(Spool *spool)
{
    if (spool->file)
        (void)fclose(spool->file);
    bytes_free(&spool->index);
    bytes_free(&spool->frames);
    *spool = (Spool){0};
}
