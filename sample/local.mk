generator_sources = sample/generator.c sample/generator.h

noinst_PROGRAMS += sample/generate
sample_generate_SOURCES = sample/generate.c $(generator_sources)
sample_generate_LDADD =

EXTRA_DIST += sample/demo.py sample/model.sql sample/schema.sql
