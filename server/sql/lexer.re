/* The lexer, for re2c. The text is UTF-8 and ends in a zero byte, which no token holds. */
#include "sql/lexer.h"
#include "sql/token_text.h"

#include <utf8proc.h>

/*!re2c
    re2c:yyfill:enable = 0;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:define:YYCTXMARKER = context_marker;

    // No-break, typographic and ideographic spaces, and the byte order mark, come with pasted text.
    space = [ \t\r\n\f\v\u00A0\u2000-\u200B\u202F\u3000\uFEFF];
    punctuation = [\u2010-\u201F\u3001\u3002\uFF08\uFF09\uFF0C\uFF1B];
    any = [^\x00\uD800-\uDFFF];
    letter = [A-Za-z_] | (any \ ([\x01-\xA0] | space | punctuation));
    digit = [0-9];
    word = (letter | "$") (letter | digit | "$")*;
    number = (digit+ ("." digit*)? | "." digit+) ([eE] [+-]? digit+)?;
    string = "'" ((any \ [']) | "''")* "'";
    quoted = ["] ((any \ ["]) | ["]["])* ["] | "`" ((any \ [`]) | "``")* "`";
    line_comment = ("--" | "//") (any \ [\n\r])*;
    block_comment = "/*" ((any \ [*]) | "*"+ (any \ [*/]))* "*"+ "/";
*/

/* Moves the cursor past the token and gives its place. */
static void take(Parser *parser, Place *place, const unsigned char *start, const unsigned char *end)
{
    uint32_t line = parser->line, column = parser->column;
    for (const unsigned char *byte = parser->counted; byte < start; byte++) {
        column += (*byte & 0xC0) != 0x80;
        if (*byte == '\n') {
            line++;
            column = 1;
        }
    }
    parser->counted = start;
    parser->line = line;
    parser->column = column;
    parser->cursor = end;
    *place = (Place){.span = {line, column, (uint32_t)(start - parser->text), (uint32_t)(end - start)}};
}

static int refuse(Parser *parser, Span span, const char *problem)
{
    context_record_error(parser->cx, span, SQLSTATE_SYNTAX, "syntax error: %s", problem);
    return TOKEN_SQL_error;
}

static int name_token(Parser *parser, String name, Span span, SQL_STYPE *value)
{
    if (!name.data)
        return TOKEN_SQL_error;
    if (name.length == 0)
        return refuse(parser, span, "a name cannot be empty");
    if (name.length > SQL_MAX_NAME_BYTES) {
        context_record_error(parser->cx, span, SQLSTATE_LIMIT_EXCEEDED, "a name may have at most %d bytes",
                             SQL_MAX_NAME_BYTES);
        return TOKEN_SQL_error;
    }
    value->name = (AstName){name.data, span};
    return TOKEN_WORD;
}

static int word_token(Parser *parser, String written, Span span, SQL_STYPE *value)
{
    String upper = change_case(parser->cx, written, CASING_UPPER), name = upper;
    if (UNLIKELY(parser->options.unquoted_casing != CASING_DEFAULT) && upper.data)
        name = change_case(parser->cx, written, parser->options.unquoted_casing);
    if (name_token(parser, name, span, value) != TOKEN_WORD)
        return TOKEN_SQL_error;
    /* Next to a dot, even a reserved word is a name. */
    const unsigned char *after = parser->cursor;
    if (parser->last_token == TOKEN_DOT || (after[0] == '.' && (after[1] < '0' || after[1] > '9')))
        return TOKEN_WORD;
    return keyword_find(upper);
}

static int quoted_name_token(Parser *parser, String written, Span span, SQL_STYPE *value)
{
    String name = unquote(parser->cx, written);
    if (UNLIKELY(parser->options.quoted_casing != CASING_DEFAULT) && name.data)
        name = change_case(parser->cx, name, parser->options.quoted_casing);
    return name_token(parser, name, span, value) == TOKEN_WORD ? TOKEN_QUOTED_NAME : TOKEN_SQL_error;
}

/* The content of a string token, whatever its prefix. */
static String string_content(Parser *parser, String written)
{
    size_t prefix = strcspn(written.data, "'");
    return unquote(parser->cx, (String){written.data + prefix, written.length - prefix});
}

static int text_token(int token, String text, SQL_STYPE *value)
{
    value->text = text;
    return text.data ? token : TOKEN_SQL_error;
}

/* Says why no token starts here. */
static int refuse_character(Parser *parser, const unsigned char *start, Span span)
{
    for (const unsigned char *byte = start; byte < parser->end;) {
        utf8proc_int32_t letter;
        utf8proc_ssize_t length = utf8proc_iterate(byte, parser->end - byte, &letter);
        if (length < 0 || letter == 0) {
            Place place;
            take(parser, &place, byte, byte + 1);
            context_record_error(parser->cx, place.span, SQLSTATE_BAD_ENCODING,
                                 "the statement must be UTF-8 text, but has the byte 0x%02X", *byte);
            return TOKEN_SQL_error;
        }
        byte += length;
    }
    if (*start == '\'')
        return refuse(parser, span, "the string has no closing quote");
    if (*start == '"' || *start == '`' || *start == '[')
        return refuse(parser, span, "the name has no closing quote");
    if (*start == '/')
        return refuse(parser, span, "the comment has no end");
    utf8proc_int32_t letter;
    int length = (int)utf8proc_iterate(start, parser->end - start, &letter);
    context_record_error(parser->cx, span, SQLSTATE_SYNTAX, "syntax error at the character %.*s", length, start);
    return TOKEN_SQL_error;
}

static int bracketed_name_token(Parser *parser, const unsigned char *start, SQL_STYPE *value, Place *place)
{
    const unsigned char *cursor = start, *marker;
    /*!re2c
        "[" ((any \ [\]]) | "]]")* "]" {
            take(parser, place, start, cursor);
            return quoted_name_token(parser, (String){(const char *)start, place->span.length}, place->span, value);
        }
        * { return refuse_character(parser, start, place->span); }
    */
}

static bool starts_select_list(int token)
{
    return token == TOKEN_SELECT || token == TOKEN_DISTINCT || token == TOKEN_ALL;
}

/* What scan() finds besides the grammar's tokens. */
enum {
    FOUND_SPACE = -1,
    FOUND_HINT = -2,
    FOUND_PRIORITY_COMMENT = -3,
    FOUND_UNICODE_STRING = -4,
    FOUND_BAD_NUMBER = -5,
    FOUND_NOTHING = -6
};

static ALWAYS_INLINE int scan(const unsigned char **position)
{
    const unsigned char *cursor = *position, *marker, *context_marker;
    int found;
    /*!re2c
        "--" [ \t]* "CubePriority(" (any \ [\n\r])* { found = FOUND_PRIORITY_COMMENT; goto done; }
        "/*+" ((any \ [*]) | "*"+ (any \ [*/]))* "*"+ "/" { found = FOUND_HINT; goto done; }
        space+ | line_comment | block_comment { found = FOUND_SPACE; goto done; }

        'top' / (space+ [0-9?] | space* "(") { found = TOKEN_TOP; goto done; }
        'table' space+ 'index' / space+ (letter | ["`]) { found = TOKEN_TABLE_INDEX; goto done; }
        'at' space+ 'time' space+ 'zone' / (space | ['"(?]) { found = TOKEN_AT_TIME_ZONE; goto done; }
        word { found = TOKEN_WORD; goto done; }
        quoted { found = TOKEN_QUOTED_NAME; goto done; }
        number { found = TOKEN_NUMBER; goto done; }
        number letter { found = FOUND_BAD_NUMBER; goto done; }
        ('n' | '_utf8' | '_utf-8' | '_utf16' | '_latin1' | '_iso-8859-1')? string { found = TOKEN_STRING; goto done; }
        'u&' string { found = FOUND_UNICODE_STRING; goto done; }
        'x' string { found = TOKEN_BINARY; goto done; }

        "(" { found = TOKEN_OPEN; goto done; }
        ")" { found = TOKEN_CLOSE; goto done; }
        "[" { found = TOKEN_OPEN_BRACKET; goto done; }
        "]" { found = TOKEN_CLOSE_BRACKET; goto done; }
        "{" { found = TOKEN_OPEN_BRACE; goto done; }
        "}" { found = TOKEN_CLOSE_BRACE; goto done; }
        "," { found = TOKEN_COMMA; goto done; }
        "." { found = TOKEN_DOT; goto done; }
        ";" { found = TOKEN_SEMICOLON; goto done; }
        "?" { found = TOKEN_PARAMETER; goto done; }
        "+" { found = TOKEN_PLUS; goto done; }
        "-" { found = TOKEN_DASH; goto done; }
        "*" { found = TOKEN_STAR; goto done; }
        "/" { found = TOKEN_SLASH; goto done; }
        "%" { found = TOKEN_PERCENT; goto done; }
        "&" { found = TOKEN_AMPERSAND; goto done; }
        "|" { found = TOKEN_BAR; goto done; }
        "^" { found = TOKEN_CARET; goto done; }
        "~" { found = TOKEN_TILDE; goto done; }
        "!~" { found = TOKEN_NOT_TILDE; goto done; }
        "~*" { found = TOKEN_TILDE_STAR; goto done; }
        "!~*" { found = TOKEN_NOT_TILDE_STAR; goto done; }
        "<<" { found = TOKEN_SHIFT_LEFT; goto done; }
        ">>" { found = TOKEN_SHIFT_RIGHT; goto done; }
        "||" { found = TOKEN_CONCATENATE; goto done; }
        "::" { found = TOKEN_TWO_COLONS; goto done; }
        "=" | "==" { found = TOKEN_EQUAL; goto done; }
        "<>" | "!=" { found = TOKEN_UNEQUAL; goto done; }
        "<" { found = TOKEN_LESS; goto done; }
        "<=" { found = TOKEN_AT_MOST; goto done; }
        ">" { found = TOKEN_GREATER; goto done; }
        ">=" { found = TOKEN_AT_LEAST; goto done; }
        "<=>" { found = TOKEN_NULL_SAFE_EQUAL; goto done; }

        "/*" { found = FOUND_NOTHING; goto done; }
        * { found = FOUND_NOTHING; goto done; }
    */
done:
    *position = cursor;
    return found;
}

static int token_value(Parser *parser, int found, const unsigned char *start, SQL_STYPE *value, Place *place)
{
    Context *cx = parser->cx;
    String written = {(const char *)start, place->span.length};
    switch (found) {
    case TOKEN_TOP:
        return starts_select_list(parser->last_token) ? TOKEN_TOP : word_token(parser, written, place->span, value);
    case TOKEN_TABLE_INDEX:
        if (parser->last_token == TOKEN_CREATE || parser->last_token == TOKEN_REPLACE || parser->last_token == TOKEN_DROP)
            return found;
        written.length = strlen("TABLE");
        take(parser, place, start, start + written.length);
        return word_token(parser, written, place->span, value);
    case TOKEN_WORD:
        return word_token(parser, written, place->span, value);
    case TOKEN_QUOTED_NAME:
        return quoted_name_token(parser, written, place->span, value);
    case TOKEN_OPEN_BRACKET:
        return parser->options.bracket_quotes ? bracketed_name_token(parser, start, value, place) : found;
    case TOKEN_NUMBER:
        return text_token(found, (String){arena_text(cx, written), written.length}, value);
    case TOKEN_STRING:
        return text_token(found, string_content(parser, written), value);
    case FOUND_UNICODE_STRING:
        return text_token(TOKEN_STRING, decode_unicode_escapes(cx, place->span, string_content(parser, written)), value);
    case TOKEN_BINARY:
        return text_token(found, decode_hexadecimal(cx, place->span, string_content(parser, written)), value);
    case FOUND_BAD_NUMBER:
        return refuse(parser, place->span, "a number runs into a letter");
    case FOUND_NOTHING:
        return refuse_character(parser, start, place->span);
    default:
        return found;
    }
}

static int next_token(Parser *parser, SQL_STYPE *value, Place *place)
{
    const unsigned char *cursor = parser->cursor;
    while (cursor < parser->end) {
        const unsigned char *start = cursor;
        int found = scan(&cursor);
        if (found == FOUND_SPACE)
            continue;
        String written = {(const char *)start, (size_t)(cursor - start)};
        if (found == FOUND_HINT) {
            read_hint(parser, written);
        } else if (found == FOUND_PRIORITY_COMMENT) {
            read_priority_comment(parser, written);
        } else {
            take(parser, place, start, cursor);
            return token_value(parser, found, start, value, place);
        }
    }
    take(parser, place, parser->end, parser->end);
    return TOKEN_END_OF_TEXT;
}

int sql_lex(SQL_STYPE *value, Place *place, Parser *parser)
{
    int token = parser->first_token;
    if (UNLIKELY(token)) {
        parser->first_token = 0;
        *place = (Place){.span = {.line = 1, .column = 1}};
        return token;
    }
    parser->last_token = next_token(parser, value, place);
    if (UNLIKELY(parser->follows_difference) && parser->last_token == TOKEN_WORD && is_interval_unit(value->name))
        parser->last_token = TOKEN_DIFFERENCE_FIELD;
    parser->follows_difference = false;
    return parser->last_token;
}
