/* bucket.h: a database that lives in object storage, as the rest of this floor sees it. docs/scaling.md has the
 * promises and docs/formats.md the layout.
 *
 * One object, the head, says what the database is. Only the writer replaces it, and only by a PUT on condition that
 * it is the head last seen: that is the commit point, the writer's lease and the fence, all at once. Every other
 * object but a follower's lease is written once, under a number that no other writer uses. */
#pragma once
#include "catalog/database_state.h"

/* Becomes the writer, or a follower if the database is read-only, and gives the latest snapshot, released with cx.
 * It sets database->bucket, and then bucket_close must follow even if it fails. */
MUST_USE const Snapshot *bucket_open(Context *cx, Database *database);
/* Once that snapshot is published: starts following or collecting, and fetches its parts' directories. */
MUST_USE bool bucket_start(Context *cx, Bucket *bucket, const Snapshot *snapshot);
/* Stops its threads and gives up its lease. */
void bucket_close(Bucket *bucket);

MUST_USE bool bucket_check_lease(Context *cx, const Bucket *bucket);
void bucket_status(Bucket *bucket, DatabaseStatus *status);

/* The rest are the writer's. */

/* Uploads the part's bytes, and gives a reference to the part that stands for them. */
MUST_USE Part *bucket_store_part(Context *cx, Bucket *bucket, Part *part);

/* Commits a frame that ends with `last_commit`. One thread at a time. After a failure, `is_in_doubt` says that the
 * frame may have been committed all the same; no other may then follow before bucket_settle has succeeded. */
MUST_USE bool bucket_append(Context *cx, Bucket *bucket, uint64_t last_commit, String frame, bool *is_in_doubt);
/* Makes sure that no earlier request can still take effect, and gives the last commit that did. */
MUST_USE bool bucket_settle(Context *cx, Bucket *bucket, uint64_t *commit);

/* Stores a published snapshot whole, so that the log before it can go. One thread at a time. */
MUST_USE bool bucket_checkpoint(Context *cx, Bucket *bucket, const Snapshot *snapshot);
