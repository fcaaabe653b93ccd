/* kylin.h: speaking to Apache Kylin itself. Requests are written in its terms, and its JSON replies are turned into
 * frames as they arrive, so the rest of the driver reads them as it reads any other. */
#pragma once
#include "driver/handle.h"
#include "shared/client.h"
#include "shared/frame_writer.h"
#include "shared/query_request.h"

typedef enum KylinDialect {
    KYLIN_NONE, /* the server is Ashlar */
    KYLIN_BARE, /* Kylin 3 and 4 */
    KYLIN_ENVELOPED
} KylinDialect;

/* What is asked. The catalog comes in the layouts that catalog_tables.c selects from Ashlar's views, unfiltered. */
typedef enum KylinCall {
    KYLIN_QUERY,
    KYLIN_LOGIN,
    KYLIN_PROJECTS,
    KYLIN_SCHEMAS,
    KYLIN_TABLES,
    KYLIN_COLUMNS
} KylinCall;

/* Zeroed when new. */
typedef struct KylinReply {
    Translator translator;
    KylinCall call;
    const char *project;
    uint64_t rows_left;
    bool has_envelope; /* outlasts kylin_reply_free */

    unsigned depth; /* of the objects that have been entered */
    bool is_in_rows, has_ended, is_exception, is_pushed_down;
    FrameWriter writer;
    Bytes fields;  /* FrameField */
    Bytes columns; /* KylinColumn: the rows that are not yet in a frame */
    size_t row_count;
    Bytes texts; /* for json_unquote; emptied for each piece of the reply */
    Bytes message, sqlstate;
} KylinReply;

/* Writes the request into `buffer` and `post`, and readies `reply` for the answer. Reports a failure on `handle`. */
bool kylin_request(void *handle, KylinDialect dialect, const QueryRequest *request, KylinReply *reply, Bytes *buffer,
                   ClientRequest *post);

void kylin_reply_free(KylinReply *reply);

/* Between the kylin_ files. After a failure, which ends the reply, the others do nothing. */

/* A Translator's function. */
size_t kylin_translate(Translator *translator, String input, bool is_whole, long status);
void kylin_list_catalog(KylinReply *reply, String tables);

/* An empty SQLSTATE is success. */
void kylin_end(KylinReply *reply, const char *sqlstate, String message);
String kylin_text(KylinReply *reply, String value);
/* 0 for a value that is not a number. */
int64_t kylin_number(String value);
/* The type for a code of java.sql.Types. */
Type kylin_type(int64_t code, int64_t precision, int64_t scale);

void kylin_begin_rows(KylinReply *reply, const FrameField *fields, size_t count);
/* Cells come in order, as text that lasts until the rows are flushed; NULL data is NULL. */
void kylin_add_cell(KylinReply *reply, size_t column, String text);
void kylin_flush_rows(KylinReply *reply);
