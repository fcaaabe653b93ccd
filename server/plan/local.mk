libashlar_a_SOURCES += \
	server/plan/rel.c \
	server/plan/rel.h \
	server/plan/rel_copy.c \
	server/plan/rel_map.c
