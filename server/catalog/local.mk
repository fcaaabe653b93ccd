libashlar_a_SOURCES += \
	server/catalog/database.h \
	server/catalog/function.h \
	server/catalog/object.h \
	server/catalog/project.h \
	server/catalog/snapshot.h \
	server/catalog/table.h \
	server/catalog/table_deleter.h \
	server/catalog/table_writer.h \
	server/catalog/transaction.h
