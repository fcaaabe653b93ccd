#include "source/s3_files.h"

#include <fnmatch.h>

static bool is_forbidden(const S3Confinement *confinement, const char *url)
{
    return confinement->forbidden && s3_url_is_under(url, confinement->forbidden);
}

static bool check_place(Context *cx, const S3Confinement *confinement, const char *url)
{
    if (is_forbidden(confinement, url))
        return reject(cx, SQLSTATE_ACCESS_DENIED, "%s is in the server's own storage, which SQL may not touch", url);
    for (size_t i = 0; i < confinement->allowed_count; i++) {
        if (s3_url_is_under(url, confinement->allowed[i]))
            return true;
    }
    return reject(cx, SQLSTATE_ACCESS_DENIED, "%s is not under a URL that the server's import_url allows", url);
}

/* `rest` is what follows the name that was asked for. Some tools mark a folder with an empty object that ends in /. */
static bool is_hidden(const char *rest)
{
    bool is_marker = *rest && rest[strlen(rest) - 1] == '/';
    return is_marker || strstr(rest, "/.") || strstr(rest, "/_") || strstr(rest, "//");
}

typedef struct Wanted {
    size_t folder_length; /* with its slash */
    const char *name;     /* in that folder; NULL for a whole bucket */
    bool is_pattern;
} Wanted;

static bool is_wanted(Context *cx, const Wanted *wanted, const char *url)
{
    const char *start = url + wanted->folder_length;
    if (!wanted->name)
        return !is_hidden(start - 1);
    String name = {start, strcspn(start, "/")};
    if (is_hidden(start + name.length))
        return false;
    if (!wanted->is_pattern)
        return string_equal(name, string_of(wanted->name));
    const char *text = name.length ? arena_text(cx, name) : NULL;
    return text && fnmatch(wanted->name, text, FNM_PERIOD) == 0;
}

/* One listing of all that starts as the path does serves a file, a folder and a pattern alike. */
bool s3_files_list(Context *cx, const S3Confinement *confinement, const char *path, TextList *urls)
{
    const char *url = s3_url_checked(cx, path);
    if (!url || !check_place(cx, confinement, url))
        return false;
    const char *name = path_name(url);
    bool is_bucket = name == url + strlen(S3_SCHEME), is_pattern = strpbrk(name, "*?");
    Wanted wanted = is_bucket ? (Wanted){strlen(url) + 1} : (Wanted){(size_t)(name - url), name, is_pattern};
    size_t fixed = (size_t)(name - url) + (is_pattern ? strcspn(name, "*?[\\") : strlen(name));
    const char *prefix = is_bucket ? path_join(cx, url, "") : arena_text(cx, (String){url, fixed});
    TextList objects = {0};
    if (!prefix || !s3_list(cx, confinement->s3, prefix, &objects))
        return false;
    size_t before = urls->count;
    for (size_t i = 0; i < objects.count && !failed(cx); i++) {
        const char *found = objects.items[i];
        if (is_wanted(cx, &wanted, found) && !is_forbidden(confinement, found) && check_place(cx, confinement, found))
            list_push(cx, urls, found);
    }
    return urls->count > before ? !failed(cx) : reject(cx, SQLSTATE_IO_ERROR, "there are no objects at %s", url);
}
