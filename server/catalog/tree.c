#include "catalog/tree.h"

#include "base/hash.h"

struct Tree {
    Counted counted;
    Tree *children[2];
    void *item;
    uint64_t priority; /* no child's is higher */
};

static void release_node(void *self)
{
    Tree *node = self;
    counted_release(node->children[0]);
    counted_release(node->children[1]);
    counted_release(node->item);
}

static Tree *node_new(Context *cx, const void *item, uint64_t priority)
{
    Tree *node = counted_new(cx, sizeof *node, release_node);
    if (node) {
        node->item = counted_retain(item);
        node->priority = priority;
    }
    return node;
}

/* Makes the node in the slot safe to change, by copying it if another tree shares it. */
static Tree *own(Context *cx, Tree **slot)
{
    Tree *shared = *slot;
    if (counted_is_unique(shared))
        return shared;
    Tree *copy = node_new(cx, shared->item, shared->priority);
    if (!copy)
        return NULL;
    copy->children[0] = counted_retain(shared->children[0]);
    copy->children[1] = counted_retain(shared->children[1]);
    counted_release(shared);
    return *slot = copy;
}

/* Lifts a child above the node in the slot. Both are owned. */
static void rotate(Tree **slot, bool side)
{
    Tree *node = *slot, *child = node->children[side];
    node->children[side] = child->children[!side];
    child->children[!side] = node;
    *slot = child;
}

void *tree_find(const Tree *tree, TreeKey key)
{
    while (tree) {
        int order = key.order(key.key, tree->item);
        if (order == 0)
            return tree->item;
        tree = tree->children[order > 0];
    }
    return NULL;
}

bool tree_put(Context *cx, Tree **tree, TreeKey key, const void *item, uint64_t identity)
{
    if (!*tree) {
        *tree = node_new(cx, item, hash_word(identity));
        return *tree;
    }
    Tree *node = own(cx, tree);
    if (!node)
        return false;
    int order = key.order(key.key, node->item);
    if (order == 0) {
        void *replaced = node->item;
        node->item = counted_retain(item);
        counted_release(replaced);
        return true;
    }
    bool side = order > 0;
    if (!tree_put(cx, &node->children[side], key, item, identity))
        return false;
    if (node->children[side]->priority > node->priority)
        rotate(tree, side);
    return true;
}

bool tree_remove(Context *cx, Tree **tree, TreeKey key)
{
    while (*tree) {
        Tree *node = own(cx, tree);
        if (!node)
            return false;
        int order = key.order(key.key, node->item);
        if (order != 0) {
            tree = &node->children[order > 0];
        } else if (node->children[0] && node->children[1]) {
            bool side = node->children[1]->priority > node->children[0]->priority;
            if (!own(cx, &node->children[side]))
                return false;
            rotate(tree, side);
        } else {
            *tree = counted_retain(node->children[0] ? node->children[0] : node->children[1]);
            counted_release(node);
            break;
        }
    }
    return true;
}

bool tree_visit(const Tree *tree, TreeKey key, TreeVisitor visitor, void *argument)
{
    while (tree) {
        int order = key.order ? key.order(key.key, tree->item) : 0;
        if (order == 0 && !(tree_visit(tree->children[0], key, visitor, argument) && visitor(argument, tree->item)))
            return false;
        tree = tree->children[order >= 0];
    }
    return true;
}
