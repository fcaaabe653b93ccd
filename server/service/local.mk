libashlar_a_SOURCES += \
	server/service/config.h \
	server/service/dispatch.c \
	server/service/dispatch.h \
	server/service/login.h \
	server/service/reply.h \
	server/service/request.h \
	server/service/result.h \
	server/service/rights.h \
	server/service/rows.h \
	server/service/service.h \
	server/service/statement.h \
	server/service/system_view.h
