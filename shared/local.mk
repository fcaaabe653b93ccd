shared_sources = \
	shared/ascii.h \
	shared/bytes.h \
	shared/calendar.h \
	shared/client.h \
	shared/frame.h \
	shared/frame_reader.h \
	shared/frame_writer.h \
	shared/macros.h \
	shared/number_text.h \
	shared/parse_status.h \
	shared/query_request.h \
	shared/sqlstate.h \
	shared/string_view.h \
	shared/time_text.h \
	shared/type_table.h \
	shared/types.h \
	shared/utf8.h \
	shared/value_text.h \
	shared/wide.h
