libashlar_a_SOURCES += \
	server/http/address.c \
	server/http/address.h \
	server/http/avatica/avatica.h \
	server/http/avatica/call.h \
	server/http/avatica/connection.c \
	server/http/avatica/connection.h \
	server/http/avatica/frame.c \
	server/http/avatica/frame.h \
	server/http/avatica/json.c \
	server/http/avatica/metadata.c \
	server/http/avatica/route.c \
	server/http/avatica/session.c \
	server/http/avatica/statements.c \
	server/http/avatica/submission.c \
	server/http/avatica/types.c \
	server/http/avatica/types.h \
	server/http/avatica/wire.c \
	server/http/avatica/wire.h \
	server/http/backup_route.c \
	server/http/connections.c \
	server/http/connections.h \
	server/http/console.c \
	server/http/console.h \
	server/http/console_files.h \
	server/http/dispatch.c \
	server/http/dispatch.h \
	server/http/exchange.c \
	server/http/exchange.h \
	server/http/frames_face.c \
	server/http/frames_face.h \
	server/http/gzip.c \
	server/http/gzip.h \
	server/http/http.c \
	server/http/http.h \
	server/http/json_body.c \
	server/http/json_body.h \
	server/http/kylin/call.c \
	server/http/kylin/call.h \
	server/http/kylin/catalog.c \
	server/http/kylin/face.c \
	server/http/kylin/face.h \
	server/http/kylin/jobs.c \
	server/http/kylin/models.c \
	server/http/kylin/routes.h \
	server/http/kylin/rows.c \
	server/http/kylin/rows.h \
	server/http/kylin/segments.c \
	server/http/plain_integer.h \
	server/http/query_body.c \
	server/http/query_body.h \
	server/http/query_parameters.c \
	server/http/query_routes.c \
	server/http/respond.c \
	server/http/respond.h \
	server/http/routes.c \
	server/http/routes.h \
	server/http/status_routes.c \
	server/http/tls.c \
	server/http/tls.h

nodist_libashlar_a_SOURCES += server/http/avatica/messages.pb-c.c
BUILT_SOURCES += server/http/avatica/messages.pb-c.h
CLEANFILES += server/http/avatica/messages.pb-c.c server/http/avatica/messages.pb-c.h
EXTRA_DIST += server/http/avatica/messages.proto

server/http/avatica/messages.pb-c.c: $(top_srcdir)/server/http/avatica/messages.proto
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PROTOC_C) --proto_path=$(top_srcdir)/server --c_out=server $<
server/http/avatica/messages.pb-c.h: server/http/avatica/messages.pb-c.c

# For builds of a single target, which skip BUILT_SOURCES.
$(patsubst %.c,%.$(OBJEXT),$(filter server/http/avatica/%.c,$(libashlar_a_SOURCES))): server/http/avatica/messages.pb-c.h
