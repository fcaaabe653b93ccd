libashlar_a_SOURCES += \
	server/http/address.c \
	server/http/address.h \
	server/http/backup_route.c \
	server/http/connections.c \
	server/http/connections.h \
	server/http/exchange.c \
	server/http/exchange.h \
	server/http/frames_face.c \
	server/http/frames_face.h \
	server/http/http.c \
	server/http/http.h \
	server/http/kylin_face.c \
	server/http/kylin_face.h \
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
