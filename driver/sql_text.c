#include "driver/sql_text.h"
#include "shared/ascii.h"

typedef enum PieceKind {
    PIECE_BYTE,
    PIECE_BLANK,
    PIECE_LITERAL,
    PIECE_NAME
} PieceKind;

static bool has_at(String sql, size_t offset, String word)
{
    return sql.length - offset >= word.length &&
           ascii_equal_ignoring_case((String){sql.data + offset, word.length}, word);
}

static size_t offset_after(String sql, size_t offset, String closer)
{
    for (; offset < sql.length; offset++)
        if (sql.data[offset] == closer.data[0] && has_at(sql, offset, closer))
            return offset + closer.length;
    return sql.length;
}

static size_t offset_of_line_end(String sql, size_t offset)
{
    while (offset < sql.length && sql.data[offset] != '\n' && sql.data[offset] != '\r')
        offset++;
    return offset;
}

/* Steps over a comment, a quoted run or one byte. A doubled quote reads as two runs, which does no harm. */
static PieceKind next_piece(String sql, size_t *offset)
{
    const char *at = sql.data + (*offset)++;
    if (*at == '\'' || *at == '"' || *at == '`') {
        *offset = offset_after(sql, *offset, (String){at, 1});
        return *at == '\'' ? PIECE_LITERAL : PIECE_NAME;
    }
    if (*at == '/' && has_at(sql, *offset, STRING("*")))
        *offset = offset_after(sql, *offset + 1, STRING("*/"));
    else if ((*at == '-' || *at == '/') && has_at(sql, *offset, (String){at, 1}))
        *offset = offset_of_line_end(sql, *offset);
    else if (!ascii_is_blank(*at))
        return PIECE_BYTE;
    return PIECE_BLANK;
}

SqlShape sql_shape(String sql)
{
    SqlShape shape = {0};
    bool begun = false, ended = false;
    for (size_t offset = 0; offset < sql.length;) {
        size_t start = offset;
        char first = sql.data[start];
        if (next_piece(sql, &offset) == PIECE_BLANK)
            continue;
        if (!begun)
            shape.searches_rows = has_at(sql, start, STRING("UPDATE")) || has_at(sql, start, STRING("DELETE"));
        begun = true;
        shape.marker_count += first == '?';
        shape.several_statements |= ended && first != ';';
        ended |= first == ';';
    }
    return shape;
}

size_t sql_find_marker(String sql)
{
    size_t offset = 0;
    while (offset < sql.length && sql.data[offset] != '?')
        next_piece(sql, &offset);
    return offset;
}

/* The options of a source or a stream hold logins, in any kind of quotes or none. */
void sql_mask_secrets(String sql, Bytes *out)
{
    bool defines = false, has_logins = false;
    for (size_t offset = 0; offset < sql.length;) {
        size_t start = offset;
        if (has_at(sql, offset, STRING("PASSWORD"))) {
            bytes_append_text(out, "PASSWORD ...");
            return;
        }
        defines |= has_at(sql, offset, STRING("CREATE")) || has_at(sql, offset, STRING("ALTER"));
        has_logins |= defines && (has_at(sql, offset, STRING("SOURCE")) || has_at(sql, offset, STRING("STREAM")));
        if (has_logins && sql.data[offset] == '(') {
            bytes_append_text(out, "(...");
            return;
        }
        PieceKind kind = next_piece(sql, &offset);
        if (kind == PIECE_BLANK || kind == PIECE_LITERAL)
            bytes_append_text(out, kind == PIECE_BLANK ? " " : "'...'");
        else
            bytes_append(out, sql.data + start, offset - start);
    }
}
