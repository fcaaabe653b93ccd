/* frames_face.h: replies in the binary frames that the driver and the command line read (docs/protocol.md). */
#pragma once
#include "http/respond.h"
#include "service/reply.h"
#include "shared/frame_writer.h"

/* The reply has been started. With `with_server`, it begins with a SERVER frame. */
MUST_USE bool respond_frames(Exchange *exchange, Reply *reply, bool with_server, bool compress);
MUST_USE bool respond_frames_error(Exchange *exchange, const Error *error);

/* For other routes that answer in frames. The writer lasts as long as cx. */
MUST_USE FrameWriter *frames_writer_new(Context *cx);
/* Records why a frame was not written. */
bool frames_check(Context *cx, FrameWriteStatus status);
void frames_write_end(FrameWriter *writer, const Outcome *outcome);
