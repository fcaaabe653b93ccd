/* ListObjectsV2, page by page. Keys are asked for URL-encoded, since XML cannot hold every character. */
#include <expat.h>

#include "io/s3_state.h"
#include "shared/value_text.h"

typedef struct Page {
    Context *cx;
    const char *bucket; /* its URL */
    TextList keys;
    Buffer text; /* of the latest element */
    const char *next_token;
    bool is_listing, is_truncated, is_encoded;
} Page;

static void start_element(void *argument, const char *name, const char **attributes)
{
    (void)attributes;
    Page *page = argument;
    page->is_listing |= strcmp(name, "ListBucketResult") == 0;
    page->text.length = 0;
}

static void add_text(void *argument, const char *text, int length)
{
    Page *page = argument;
    buffer_append(page->cx, &page->text, text, (size_t)length);
}

static void end_element(void *argument, const char *name)
{
    Page *page = argument;
    Context *cx = page->cx;
    if (!buffer_append(cx, &page->text, "", 1))
        return;
    const char *text = page->text.data;
    if (strcmp(name, "Key") == 0)
        list_push(cx, &page->keys, arena_text(cx, string_of(text)));
    else if (strcmp(name, "EncodingType") == 0)
        page->is_encoded = strcmp(text, "url") == 0;
    else if (strcmp(name, "IsTruncated") == 0)
        page->is_truncated = strcmp(text, "true") == 0;
    else if (strcmp(name, "NextContinuationToken") == 0)
        page->next_token = s3_encode(cx, string_of(text), false);
    page->text.length = 0;
}

static bool read_page(Page *page, String xml)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser) {
        context_record_out_of_memory(page->cx);
        return false;
    }
    XML_SetUserData(parser, page);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    bool is_parsed = XML_Parse(parser, xml.data, (int)xml.length, true) == XML_STATUS_OK;
    XML_ParserFree(parser);
    buffer_free(&page->text);
    if (!is_parsed || !page->is_listing || (page->is_truncated && !page->next_token))
        return reject(page->cx, SQLSTATE_IO_ERROR, "cannot list %s: the reply makes no sense", page->bucket);
    return !failed(page->cx);
}

/* As in a form, + is a space. */
static const char *decode_key(Context *cx, const char *key)
{
    char *decoded = arena_array(cx, char, strlen(key) + 1);
    for (char *out = decoded; out && *key; key++, out++) {
        if (*key != '%')
            *out = (char)(*key == '+' ? ' ' : *key);
        else if (strnlen(key, 3) == 3 && parse_hex((String){key + 1, 2}, out) == PARSE_OK && *out)
            key += 2;
        else
            return fail(cx, SQLSTATE_IO_ERROR, "S3 lists a key that is badly encoded, or holds a NUL");
    }
    return decoded;
}

/* Not every service encodes when asked, and one that does may say so only after the keys. */
static bool add_urls(const Page *page, const char *prefix, TextList *urls)
{
    Context *cx = page->cx;
    for (size_t i = 0; i < page->keys.count && !failed(cx); i++) {
        const char *key = page->is_encoded ? decode_key(cx, page->keys.items[i]) : page->keys.items[i];
        const char *url = key ? path_join(cx, page->bucket, key) : NULL;
        if (url && text_starts_with(url, prefix))
            list_push(cx, urls, url);
    }
    return !failed(cx);
}

bool s3_list(Context *cx, S3 *s3, const char *prefix, TextList *urls)
{
    const char *bucket = arena_text(cx, (String){prefix, s3_bucket_end(prefix)});
    const char *key = s3_encode(cx, string_of(prefix + s3_bucket_end(prefix) + 1), false);
    const char *first_query = key ? arena_printf(cx, "encoding-type=url&list-type=2&prefix=%s", key) : NULL;
    for (const char *query = first_query; !failed(cx);) {
        S3Request request = {S3_GET, bucket, query};
        Page page = {cx, bucket};
        if (!s3_require(cx, s3, &request) || !read_page(&page, request.reply) || !add_urls(&page, prefix, urls))
            return false;
        if (!page.is_truncated)
            return true;
        query = arena_printf(cx, "continuation-token=%s&%s", page.next_token, first_query);
    }
    return false;
}
