/* objects.h: the names and the stored forms of a database's objects in a bucket, other than its parts. */
#pragma once
#include "catalog/database.h"
#include "io/codec.h"
#include "storage/part_cache.h"

/* Of the objects that are named by a number. */
typedef enum Folder {
    FOLDER_PARTS,
    FOLDER_LOG,
    FOLDER_SNAPSHOTS,
    FOLDER_LEASES
} Folder;

MUST_USE const char *head_url(Context *cx, const BucketOptions *options);
MUST_USE const char *folder_url(Context *cx, const BucketOptions *options, Folder folder);
MUST_USE const char *numbered_url(Context *cx, const BucketOptions *options, Folder folder, uint64_t number);
/* Adds the numbers of the folder's objects, and leaves out what has any other name. */
MUST_USE bool folder_list(Context *cx, const BucketOptions *options, Folder folder, NumberList *numbers);

/* The contents under a format version and a checksum, as the body of a PUT. Empty on failure. */
MUST_USE String object_seal(Context *cx, const char *url, String contents);
/* A GET that leaves the contents in request->reply. Damage is XX001. */
MUST_USE S3Outcome object_get(Context *cx, const BucketOptions *options, S3Request *request);

typedef struct StoredRun {
    uint64_t number, last_commit;
} StoredRun;

typedef struct Head {
    uint64_t identity;    /* random: this database */
    uint64_t term;        /* one more for each writer */
    uint64_t run, holder; /* the writer's */
    uint64_t serial;      /* no two of its heads are alike, so nor are their ETags */
    uint64_t lease;       /* how long the writer may go on without another head; 0 once it has stopped */
    uint64_t commit;
    StoredRun snapshot; /* number 0 for an empty database */
    uint64_t log_start; /* the logs and then the tail hold each commit after this one */
    LIST(StoredRun) logs;
    String tail; /* frames, each after its length, as a log object has them */
} Head;

/* Empty on failure. */
MUST_USE String head_encode(Context *cx, const Head *head);
/* The tail points into the bytes. */
MUST_USE bool head_decode(Context *cx, String bytes, Head *head);
/* Sets the request's URL, and keeps its conditions. */
MUST_USE S3Outcome head_get(Context *cx, const BucketOptions *options, S3Request *request, Head *head);

/* A follower needs these parts, and whatever the commits after this one name. */
typedef struct Lease {
    uint64_t renewed_at; /* on the follower's own clock: it only makes the ETag change */
    uint64_t duration, commit;
    NumberList parts;
} Lease;

MUST_USE String lease_encode(Context *cx, const Lease *lease);
MUST_USE bool lease_decode(Context *cx, String bytes, Lease *lease);
