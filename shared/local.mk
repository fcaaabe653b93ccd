shared_sources = \
	shared/ascii.h \
	shared/bytes.c \
	shared/bytes.h \
	shared/calendar.c \
	shared/calendar.h \
	shared/client.c \
	shared/client.h \
	shared/digits.h \
	shared/float_text.c \
	shared/frame.h \
	shared/frame_batch.h \
	shared/frame_pack.c \
	shared/frame_reader.c \
	shared/frame_reader.h \
	shared/frame_unpack.c \
	shared/frame_writer.c \
	shared/frame_writer.h \
	shared/json_text.c \
	shared/json_text.h \
	shared/macros.h \
	shared/number_format.c \
	shared/number_parse.c \
	shared/number_text.h \
	shared/numeral.c \
	shared/numeral.h \
	shared/parse_status.h \
	shared/query_request.c \
	shared/query_request.h \
	shared/sqlstate.h \
	shared/string_view.h \
	shared/time_format.c \
	shared/time_parse.c \
	shared/time_text.h \
	shared/type_table.c \
	shared/type_table.h \
	shared/types.h \
	shared/utf8.c \
	shared/utf8.h \
	shared/value_text.c \
	shared/value_text.h \
	shared/wide.c \
	shared/wide.h

check_PROGRAMS += tests/unit/test_value_text
check_PROGRAMS += tests/unit/test_frames
