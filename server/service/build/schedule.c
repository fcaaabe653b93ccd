#include "service/build/schedule.h"

#include "base/clock.h"

bool scheduled_build(const Model *model, SegmentList segments, BuildRequest *request)
{
    if (!model_is_scheduled(model) || segments.count == 0 || model->indexes.count == 0)
        return false;
    int64_t now = clock_wall(), oldest = now;
    for (size_t i = 0; i < segments.count; i++)
        oldest = MIN(oldest, segments.items[i].built_at);
    *request = (BuildRequest){BUILD_AGAIN, INT64_MIN, INT64_MAX};
    if (model->refresh_every && now - oldest >= model->refresh_every)
        return true;
    /* From the last segment on: earlier ranges that were left unbuilt stay so. */
    const Segment *last = &segments.items[segments.count - 1];
    *request = (BuildRequest){BUILD_MISSING, last->region.high < INT64_MAX ? last->region.high + 1 : last->region.low,
                              INT64_MAX};
    return model->build_every && now - last->built_at >= model->build_every;
}
