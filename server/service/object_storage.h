/* object_storage.h: from the configuration to a client of S3 and a database in a bucket. */
#pragma once
#include "base/buffer.h"
#include "service/service.h"

/* Checks the settings, and fills in what the database needs of them. `s3` is NULL if they name no URL; it lives in cx.
 */
MUST_USE bool object_storage_configure(Context *cx, const Config *config, S3 **s3, BucketOptions *bucket);

/* Whether this server only follows another's commits. */
static inline bool is_query_node(const Config *config)
{
    return config->storage_url && config->mode == MODE_QUERY;
}

void object_storage_write_metrics(Context *cx, Service *service, Buffer *out);
