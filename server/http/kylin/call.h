/* call.h: what Kylin's REST calls are made of. A call runs SQL as its user, mostly over the system views, and
 * spells the answer in the client's dialect, so it needs no rights or logic of its own. A failure is recorded in the
 * call's context and makes later steps do nothing; call_finish reports it. */
#pragma once
#include "catalog/object.h"
#include "http/json_body.h"
#include "http/kylin/face.h"
#include "shared/json_text.h"

typedef struct KylinCall {
    Exchange *exchange;
    Context *cx;
    KylinDialect dialect;
    const char *project; /* where its statements run; NULL until it is named or found */
    const cJSON *body;   /* NULL if the route takes none */
    Bytes *out;
    uint64_t item_count, first_item, page_size;
} KylinCall;

/* Finds the project among the arguments or in the body, and opens any envelope. */
MUST_USE bool call_begin(Exchange *exchange, KylinCall *call);
MUST_USE bool call_finish(KylinCall *call);

/* NULL if it is missing or empty. */
const char *call_argument(const KylinCall *call, const char *name);

/* The project that the call names, with 42501 if the user lacks the right there; else all where they have it. */
ObjectList call_projects(KylinCall *call, Right right);

/* A list, paged as the dialect and the arguments say. `name` is what v2 calls it; NULL for a bare list there. */
void call_begin_list(KylinCall *call, const char *name);
/* Counts an item, and says whether it is on the page. */
bool call_lists_item(KylinCall *call);
void call_end_list(KylinCall *call, const char *name);

/* Text is terminated. Booleans and integers have both members, and timestamps have their milliseconds too. */
typedef struct Field {
    const char *text; /* NULL for NULL */
    int64_t number;
} Field;

typedef LIST(const Field *) Answer;

/* Runs a statement in the call's project. The parameters are text. */
Answer call_run(KylinCall *call, const char *sql, const char *const *parameters, size_t count);
#define call_query(call, sql, ...) \
    call_run(call, sql, (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))

/* A statement made of two pieces of SQL around a name. */
const char *call_sql_naming(KylinCall *call, const char *before, const char *name, const char *after);

/* Sets the call's project to the one that has the model, and returns the model's name as spelt there. 42704 if none. */
const char *call_find_model(KylinCall *call, const char *name);

/* Shared between the files of routes. */
void put_segments(KylinCall *call, const char *model, bool is_paged);
void put_job(KylinCall *call, const char *id);
