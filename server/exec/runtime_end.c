/* The end of a runtime, which reaches up to the streams and operators that run in it. */
#include "exec/operator.h"
#include "exec/stream.h"

void runtime_stop(Runtime *runtime)
{
    for (size_t i = 0; i < runtime->streams.count; i++)
        stream_stop(runtime->streams.items[i]);
    for (size_t i = 0; i < runtime->operators.count; i++)
        operator_release(runtime->operators.items[i]);
}

void runtime_free(Runtime *runtime)
{
    runtime_stop(runtime);
    for (size_t lane = 1; lane < runtime->lane_count && runtime->helper_contexts; lane++)
        context_free(runtime_context(runtime, lane));
    context_free(&runtime->context);
}
