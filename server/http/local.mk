libashlar_a_SOURCES += \
	server/http/address.c \
	server/http/address.h \
	server/http/avatica.h \
	server/http/avatica_call.h \
	server/http/avatica_connection.c \
	server/http/avatica_connection.h \
	server/http/avatica_frame.c \
	server/http/avatica_frame.h \
	server/http/avatica_json.c \
	server/http/avatica_metadata.c \
	server/http/avatica_route.c \
	server/http/avatica_session.c \
	server/http/avatica_statements.c \
	server/http/avatica_submission.c \
	server/http/avatica_types.c \
	server/http/avatica_types.h \
	server/http/avatica_wire.c \
	server/http/avatica_wire.h \
	server/http/backup_route.c \
	server/http/base64.c \
	server/http/base64.h \
	server/http/connections.c \
	server/http/connections.h \
	server/http/console.c \
	server/http/console.h \
	server/http/console_files.h \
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
	server/http/kylin_call.c \
	server/http/kylin_call.h \
	server/http/kylin_catalog.c \
	server/http/kylin_face.c \
	server/http/kylin_face.h \
	server/http/kylin_jobs.c \
	server/http/kylin_models.c \
	server/http/kylin_routes.h \
	server/http/kylin_segments.c \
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

nodist_libashlar_a_SOURCES += server/http/avatica.pb-c.c
BUILT_SOURCES += server/http/avatica.pb-c.h
CLEANFILES += server/http/avatica.pb-c.c server/http/avatica.pb-c.h
EXTRA_DIST += server/http/avatica.proto

server/http/avatica.pb-c.c: $(top_srcdir)/server/http/avatica.proto
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PROTOC_C) --proto_path=$(top_srcdir)/server --c_out=server $<
server/http/avatica.pb-c.h: server/http/avatica.pb-c.c

# For builds of a single target, which skip BUILT_SOURCES.
$(patsubst %.c,%.$(OBJEXT),$(filter server/http/avatica_%.c,$(libashlar_a_SOURCES))): server/http/avatica.pb-c.h
