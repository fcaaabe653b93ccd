libashlar_a_SOURCES += \
	server/source/chunker.c \
	server/source/chunker.h \
	server/source/convert.c \
	server/source/convert.h \
	server/source/csv.c \
	server/source/csv.h \
	server/source/fields.h \
	server/source/file_options.h \
	server/source/input.c \
	server/source/input.h \
	server/source/json_lines.c \
	server/source/json_lines.h \
	server/source/source_file.c \
	server/source/source_file.h \
	server/source/spelling.h \
	server/source/spelling_number.c \
	server/source/spelling_time.c \
	server/source/survey.c \
	server/source/survey.h \
	server/source/text_file.c \
	server/source/text_file.h \
	server/source/text_layout.c \
	server/source/text_pass.c
