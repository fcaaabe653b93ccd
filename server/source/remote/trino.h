/* trino.h: Trino's client protocol. A statement is POSTed, and each reply names the next page to GET. */
#pragma once
#include "source/remote/connector.h"

typedef struct TrinoLink TrinoLink;

/* It lives in cx. When that is freed, a statement that has a next page is cancelled. */
MUST_USE TrinoLink *trino_link_new(Context *cx, const Source *source);

/* POSTs the SQL, or with NULL asks for the next page. The reply is one line, with its line feed, that the caller may
 * change. It lasts until the next call. */
MUST_USE char *trino_link_request(Context *cx, const RemoteQuery *query, TrinoLink *link, const char *sql);

/* Takes the `nextUri` of a reply; NULL if it has none. */
MUST_USE bool trino_link_follow(Context *cx, TrinoLink *link, const char *uri);
bool trino_link_has_next(const TrinoLink *link);

MUST_USE bool trino_estimate(Context *cx, const Source *source, ExternalTable *table);
