/* cuboids.h: the indexes of an aggregate group. A group yields each non-empty subset of its dimensions that has all
 * the mandatory ones, a prefix of each hierarchy, and all or none of each joint. Its cap counts a hierarchy or a joint
 * as one, and mandatory dimensions not at all. */
#pragma once
#include "catalog/model/model.h"

enum {
    GROUP_MAX_CUBOIDS = 32768
};

/* Checks the rules, and adds the group with those of its cuboids that no other group has. */
MUST_USE bool model_add_group(Context *cx, Model *model, const AggregateGroup *group);

/* Cuboids that another group also yields pass to that group. */
MUST_USE bool model_drop_group(Context *cx, Model *model, size_t group);

/* Its place, or -1. Ignores case. */
ptrdiff_t model_find_group(const Model *model, const char *name);

/* The names of the cuboids that the group yields and that have since been dropped. */
MUST_USE bool group_dropped_cuboids(Context *cx, const Model *model, const AggregateGroup *group, TextList *names);
