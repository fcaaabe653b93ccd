#include "base/budget.h"

bool budget_charge(Budget *budget, size_t bytes)
{
    if (!budget)
        return true;
    size_t used = atomic_fetch_add(&budget->used, bytes) + bytes;
    if ((budget->limit && used > budget->limit) || !budget_charge(budget->parent, bytes)) {
        atomic_fetch_sub(&budget->used, bytes);
        return false;
    }
    if (used > atomic_load_explicit(&budget->peak, memory_order_relaxed))
        atomic_store_explicit(&budget->peak, used, memory_order_relaxed);
    return true;
}

void budget_release(Budget *budget, size_t bytes)
{
    for (; budget; budget = budget->parent)
        atomic_fetch_sub(&budget->used, bytes);
}

size_t budget_available(const Budget *budget)
{
    size_t available = SIZE_MAX;
    for (; budget; budget = budget->parent) {
        size_t used = atomic_load_explicit(&budget->used, memory_order_relaxed);
        if (budget->limit)
            available = MIN(available, used < budget->limit ? budget->limit - used : 0);
    }
    return available;
}

bool budget_is_tight(const Budget *budget)
{
    for (; budget; budget = budget->parent) {
        if (budget->limit && atomic_load_explicit(&budget->used, memory_order_relaxed) > budget->limit / 2)
            return true;
    }
    return false;
}
