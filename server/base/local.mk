libashlar_a_SOURCES += \
	server/base/arena.c \
	server/base/arena.h \
	server/base/base64.c \
	server/base/base64.h \
	server/base/block.c \
	server/base/block.h \
	server/base/budget.c \
	server/base/budget.h \
	server/base/buffer.c \
	server/base/buffer.h \
	server/base/clock.h \
	server/base/compiler.h \
	server/base/context.c \
	server/base/context.h \
	server/base/hash.c \
	server/base/hash.h \
	server/base/list.c \
	server/base/list.h \
	server/base/log.c \
	server/base/log.h \
	server/base/pages.c \
	server/base/pages.h \
	server/base/pool.c \
	server/base/pool.h
