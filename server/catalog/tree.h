/* tree.h: a persistent ordered set of counted items (a treap). A tree is its root, which is counted too; NULL is the
 * empty tree. To copy one, retain it: a change then copies only the O(log n) nodes on its path. */
#pragma once
#include "catalog/counted.h"

typedef struct Tree Tree;

/* Below, at or above 0 as the key comes before, with or after the item. */
typedef int (*TreeOrder)(const void *key, const void *item);

typedef struct TreeKey {
    TreeOrder order;
    const void *key;
} TreeKey;

void *tree_find(const Tree *tree, TreeKey key);

/* Adds the item, or replaces the one with its key, and retains it. Items must differ in `identity`, which settles
 * the tree's shape. After a failure the tree is only fit to be released. */
MUST_USE bool tree_put(Context *cx, Tree **tree, TreeKey key, const void *item, uint64_t identity);
MUST_USE bool tree_remove(Context *cx, Tree **tree, TreeKey key);

/* Calls the visitor, in order, with each item that matches the key, or with all if it has no order. Stops, and
 * returns false, when the visitor does. */
typedef bool (*TreeVisitor)(void *argument, const void *item);
bool tree_visit(const Tree *tree, TreeKey key, TreeVisitor visitor, void *argument);

static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}
