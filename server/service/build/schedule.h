/* schedule.h: when a model over a source is to be built again. That follows from when its segments were built, so a
 * restart changes nothing. */
#pragma once
#include "service/build/build.h"

static inline bool model_is_scheduled(const Model *model)
{
    return !model->is_paused && (model->build_every || model->refresh_every);
}

/* Whether a build is due now, and which. */
bool scheduled_build(const Model *model, SegmentList segments, BuildRequest *request);
