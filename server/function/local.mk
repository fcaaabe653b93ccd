libashlar_a_SOURCES += \
	server/function/aggregate.h \
	server/function/coercion.h \
	server/function/function.h \
	server/function/signature.h \
	server/function/time_unit.h \
	server/function/time_zone.h
