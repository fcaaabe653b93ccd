shared_sources = \
	shared/sqlstate.h \
	shared/string_view.h \
	shared/types.h
