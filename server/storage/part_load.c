/* Brings in a part's directory and columns on first use, and verifies them. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/part_check.h"
#include "storage/part_memory.h"
#include "storage/part_state.h"

static bool damaged(Context *cx, const Part *part, const char *how)
{
    return reject(cx, SQLSTATE_DATA_DAMAGED, "part %s is damaged: %s", part->name, how);
}

static bool map_file(Context *cx, Part *part)
{
    struct stat status;
    int descriptor = open(part->name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
        return damaged(cx, part, "its file is missing");
    bool is_found = descriptor >= 0 && fstat(descriptor, &status) == 0;
    bool is_whole = is_found && (size_t)status.st_size == part->size;
    void *bytes = is_whole ? mmap(NULL, part->size, PROT_READ, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    if (is_found && !is_whole)
        damaged(cx, part, "its file has the wrong size");
    else if (bytes == MAP_FAILED)
        context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot read %s: %m", part->name);
    else
        part->bytes = bytes;
    if (descriptor >= 0)
        close(descriptor);
    return bytes != MAP_FAILED;
}

static bool check_directory(Context *cx, const Part *part)
{
    const PartHeader *header = header_of(part);
    if (part->size < sizeof *header || memcmp(header->magic, PART_MAGIC, sizeof header->magic) != 0)
        return damaged(cx, part, "it does not start as a part does");
    if (header->version != PART_VERSION)
        return reject(cx, SQLSTATE_DATA_DAMAGED, "part %s has format version %u, and this server reads version %d",
                      part->name, header->version, PART_VERSION);
    if (part_directory_size(header->column_count, header->key_count) > part->size ||
        part_directory_checksum(header) != header->checksum)
        return damaged(cx, part, "the checksum of its directory is wrong");
    if (part->is_file && header->row_count != part->rows)
        return damaged(cx, part, "it has the wrong number of rows");
    return part_directory_is_sound(header, part->size) ||
           damaged(cx, part, "it is cut short, or its directory is wrong");
}

static bool map_copy(Context *cx, Part *part)
{
    File file;
    bool is_open = part_cache_open_copy(cx, part, &file);
    void *bytes = is_open ? mmap(NULL, part->size, PROT_READ, MAP_SHARED, file.descriptor, 0) : MAP_FAILED;
    if (bytes != MAP_FAILED)
        part->bytes = bytes;
    else if (is_open)
        context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot read %s: %m", file.path);
    file_close(&file);
    return bytes != MAP_FAILED;
}

static bool has_sound_directory(const Part *part)
{
    Context trial;
    context_init(&trial, NULL);
    return check_directory(&trial, part);
}

static bool fetch_directory(Context *cx, Part *part)
{
    if (!part->bytes && !map_copy(cx, part))
        return false;
    if (has_sound_directory(part))
        return true;
    size_t first = first_fetch_size(part);
    if (!part_cache_fetch(cx, part, 0, first))
        return false;
    size_t size = MIN(part_directory_size(header_of(part)->column_count, header_of(part)->key_count), part->size);
    return size <= first || part_cache_fetch(cx, part, first, size - first);
}

static bool read_directory(Context *cx, Part *part)
{
    bool is_there = part->cache ? fetch_directory(cx, part) : part->bytes || map_file(cx, part);
    if (!is_there || (!part->is_trusted && !check_directory(cx, part)))
        return false;
    const PartHeader *header = header_of(part);
    part->columns = allocate_on_heap(cx, header->column_count, sizeof(PartColumn));
    if (!part->columns)
        return false;
    for (size_t i = 0; i < header->column_count; i++) {
        part->columns[i].header = part_column_headers(header)[i];
        part->columns[i].rows = header->row_count;
    }
    atomic_store(&part->is_open, true);
    return true;
}

static bool ensure_open(Context *cx, Part *part)
{
    if (LIKELY(atomic_load(&part->is_open)))
        return true;
    pthread_mutex_lock(&part->lock);
    bool is_open = part->is_open || read_directory(cx, part);
    pthread_mutex_unlock(&part->lock);
    return is_open;
}

static Part *part_on_heap(Context *cx, char *bytes, size_t size, const char *name, bool is_trusted)
{
    Part *part = part_new(cx, name, size);
    if (!part) {
        free(bytes);
        return NULL;
    }
    part->bytes = bytes;
    part->is_trusted = is_trusted;
    if (!read_directory(cx, part)) {
        part_release(part);
        return NULL;
    }
    part->rows = header_of(part)->row_count;
    return part;
}

Part *part_adopt(Context *cx, char *bytes, size_t size)
{
    return part_on_heap(cx, bytes, size, "in memory", true);
}

Part *part_from_bytes(Context *cx, String bytes, const char *name)
{
    char *copy = allocate_on_heap(cx, bytes.length, 1);
    return copy ? part_on_heap(cx, memcpy(copy, bytes.data, bytes.length), bytes.length, name, false) : NULL;
}

static bool ensure_whole(Context *cx, Part *part)
{
    if (!ensure_open(cx, part))
        return false;
    for (size_t i = 0; part->cache && i < header_of(part)->column_count; i++) {
        if (!part_load_column(cx, part, &part->columns[i]))
            return false;
    }
    return true;
}

bool part_bytes(Context *cx, Part *part, String *bytes)
{
    if (!ensure_whole(cx, part))
        return false;
    *bytes = (String){part->bytes, part->size};
    return true;
}

bool part_sort_key(Context *cx, Part *part, const StoredColumnId **key, size_t *count)
{
    if (!ensure_open(cx, part))
        return false;
    *key = part_key(header_of(part));
    *count = header_of(part)->key_count;
    return true;
}

static PartColumn *find_column(Part *part, StoredColumnId id)
{
    /* Ids mostly count from 1, in order. */
    size_t count = header_of(part)->column_count;
    if (id - 1 < count && part->columns[id - 1].header.id == id)
        return &part->columns[id - 1];
    for (size_t i = 0; i < count; i++) {
        if (part->columns[i].header.id == id)
            return &part->columns[i];
    }
    return NULL;
}

PartColumn *part_key_column(Part *part, size_t place)
{
    return find_column(part, part_key(header_of(part))[place]);
}

PartColumn *part_column(Context *cx, Arena *arena, Part *part, StoredColumnId id, Physical physical, Value missing)
{
    if (!ensure_open(cx, part))
        return NULL;
    PartColumn *column = find_column(part, id);
    if (!column)
        return column_of_constant(cx, arena, physical, missing, part->rows);
    return column->header.physical == physical || damaged(cx, part, "a column has the wrong type") ? column : NULL;
}

static bool has_sound_chunk(const Part *part, const ColumnHeader *header)
{
    return hash_bytes(part->bytes + header->offset, header->size) == header->checksum &&
           part_chunk_is_sound(header_of(part), header);
}

static bool check_chunk(Context *cx, const Part *part, const ColumnHeader *header)
{
    return has_sound_chunk(part, header) ||
           reject(cx, SQLSTATE_DATA_DAMAGED, "part %s is damaged: the checksum or the structure of column %u is wrong",
                  part->name, header->id);
}

static bool ensure_chunk(Context *cx, Part *part, const ColumnHeader *header)
{
    if (part->is_trusted || has_sound_chunk(part, header))
        return true;
    return (!part->cache || part_cache_fetch(cx, part, header->offset, header->size)) && check_chunk(cx, part, header);
}

static bool load_dictionary(Context *cx, PartColumn *column, const uint32_t *lengths)
{
    size_t stored = column->header.entry_count, count = stored + (column->header.null_count > 0);
    String *strings = allocate_on_heap(cx, count + ARENA_READ_SLACK / sizeof(String), sizeof(String) + 1);
    if (!strings)
        return false;
    const char *next = (const char *)(lengths + stored);
    for (size_t i = 0; i < stored; next += lengths[i++])
        strings[i] = (String){next, lengths[i]};
    Vector entries = {PHYSICAL_STRING, VECTOR_FLAT, {strings}};
    if (count > stored) {
        strings[stored].data = next;
        entries.nulls = (uint8_t *)(strings + count);
        entries.nulls[stored] = 1;
    }
    column->dictionary = (Dictionary){dictionary_new_id(), entries, (uint32_t)count, .is_sorted = true};
    return true;
}

static bool load_column(Context *cx, Part *part, PartColumn *column)
{
    const char *chunk = part->bytes + column->header.offset, *table = chunk + column->header.table_offset;
    if (!ensure_chunk(cx, part, &column->header))
        return false;
    if (column->header.form == FORM_DICTIONARY && !load_dictionary(cx, column, (const uint32_t *)table))
        return false;
    column->blocks = (const BlockHeader *)chunk;
    column->data = (const uint64_t *)(column->blocks + block_count_of(part->rows));
    column->symbols = column->header.has_symbols ? (const SymbolTable *)table : NULL;
    atomic_store(&column->is_loaded, true);
    return true;
}

bool part_load_column(Context *cx, Part *part, PartColumn *column)
{
    if (part->cache && !part_cache_pin(cx, part))
        return false;
    if (LIKELY(atomic_load(&column->is_loaded)))
        return true;
    pthread_mutex_lock(&part->lock);
    bool is_loaded = column->is_loaded || load_column(cx, part, column);
    pthread_mutex_unlock(&part->lock);
    return is_loaded;
}

bool part_verify(Context *cx, Part *part)
{
    if (!ensure_whole(cx, part) || !check_directory(cx, part))
        return false;
    for (size_t i = 0; i < header_of(part)->column_count; i++) {
        if (!check_chunk(cx, part, &part_column_headers(header_of(part))[i]))
            return false;
    }
    return true;
}
