/* list.h: growable arrays in a context's arena. A zeroed list is empty.
 *
 *     typedef LIST(const Expr *) ExprList;
 *     list_push(cx, &conjuncts, expr);
 *
 * A failed push records HY001 and leaves the list as it was, so a run of pushes needs one failed(cx) at its end.
 * Copies of a list share its items: push to only one of them. A capacity of 0 makes the next push copy first. */
#pragma once
#include "base/context.h"

#define LIST(T)                 \
    struct {                    \
        T *items;               \
        size_t count, capacity; \
    }

/* `items` is the address of the list's pointer. */
MUST_USE bool list_grow(Context *cx, void *items, size_t count, size_t *capacity, size_t item_size);

/* True on success. The item is evaluated only then, and must not push to the same list. */
#define list_push(cx, list, ...)                                                                             \
    __extension__({                                                                                          \
        __typeof__(list) list_ = (list);                                                                     \
        bool has_room_ = list_->count < list_->capacity ||                                                   \
                         list_grow(cx, &list_->items, list_->count, &list_->capacity, sizeof *list_->items); \
        if (has_room_) {                                                                                     \
            list_->items[list_->count] = (__VA_ARGS__);                                                      \
            list_->count++;                                                                                  \
        }                                                                                                    \
        has_room_;                                                                                           \
    })

/* Keeps the order of the rest. */
#define LIST_REMOVE(list, place)                                                       \
    ((list).count--, (void)memmove((list).items + (place), (list).items + (place) + 1, \
                                   ((list).count - (place)) * sizeof *(list).items))

typedef LIST(const char *) TextList;
