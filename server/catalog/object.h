/* object.h: everything that the catalog stores is an object: a named payload under a parent, with what it depends on
 * and the parts that it owns. An object is immutable, and lasts as long as the snapshot that it came from. */
#pragma once
#include "catalog/name.h"
#include "storage/part_ref.h"

/* Unique among the objects of a data directory, and never given again. 0 is none. */
typedef uint64_t ObjectId;
typedef LIST(ObjectId) ObjectIdList;

/* Stands for the commit number on whatever a transaction has written but not committed, and on temporary tables.
 * It is above every real one. */
#define COMMIT_PENDING ((uint64_t)INT64_MAX)

/* The kind and what messages call it. The numbers are stored: only append. */
#define OBJECT_KINDS(X)                        \
    X(PROJECT, "project")                      \
    X(SCHEMA, "schema")                        \
    X(TABLE, "table")                          \
    X(FUNCTION, "function")                    \
    X(MODEL, "model")                          \
    X(JOB, "job")                              \
    X(SEGMENT, "segment")                      \
    X(USER, "user")                            \
    X(GROUP, "group")                          \
    X(MEMBERSHIP, "membership")                \
    X(TOKEN, "token")                          \
    X(GRANT, "grant")                          \
    X(POLICY, "row policy")                    \
    X(STREAM, "stream")                        \
    X(STREAM_PROGRESS, "progress of a stream") \
    X(SOURCE, "source")

#define OBJECT_KIND_ENUMERATOR(NAME, word) OBJECT_##NAME,

typedef enum ObjectKind {
    OBJECT_KINDS(OBJECT_KIND_ENUMERATOR) OBJECT_KIND_COUNT
} ObjectKind;

typedef struct Dependency {
    ObjectId object;
    StoredColumnId column; /* of that table; 0 for the object as a whole */
    bool is_automatic;     /* dropping it drops the dependent too, with no need for CASCADE */
    bool is_by_name;       /* it cannot be renamed */
} Dependency;

typedef LIST(Dependency) DependencyList;

static inline bool depends_on(DependencyList dependencies, ObjectId object, StoredColumnId column)
{
    for (size_t i = 0; i < dependencies.count; i++)
        if (dependencies.items[i].object == object && dependencies.items[i].column == column)
            return true;
    return false;
}

typedef struct Object {
    ObjectKind kind;
    ObjectId id;
    ObjectId parent;  /* any object, or 0. An object is dropped with its parent */
    const char *name; /* unique among the parent's children of this kind, unless it is empty */
    String payload;   /* any bytes; a terminator follows them */
    DependencyList dependencies;
    PartList parts;   /* in the order they were put */
    uint64_t version; /* the commit that last put it */
} Object;

typedef LIST(const Object *) ObjectList;

const char *object_kind_name(ObjectKind kind);
/* The same for an object from a snapshot, but "view" for a view. */
const char *object_noun(const Object *object);

/* Builds the in-memory form in cx's arena. That may point at the payload and the name, but not at the Object itself
 * nor at its list of parts. */
typedef const void *(*ObjectDecoder)(Context *cx, const Object *object);

/* The decoded form of an object from a snapshot: made once, and shared by all threads until the object is put again.
 * A kind has one decoder. */
MUST_USE const void *object_decoded(Context *cx, const Object *object, ObjectDecoder decoder);
