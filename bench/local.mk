noinst_PROGRAMS += bench/data/generate_ssb
bench_data_generate_ssb_SOURCES = bench/data/generate_ssb.c $(generator_sources)
bench_data_generate_ssb_LDADD = -lm

noinst_PROGRAMS += bench/data/generate_weblog
bench_data_generate_weblog_SOURCES = bench/data/generate_weblog.c $(generator_sources)
bench_data_generate_weblog_LDADD = -lm

EXTRA_DIST += \
	bench/README.md \
	bench/__init__.py \
	bench/__main__.py \
	bench/chart.py \
	bench/clickhouse.py \
	bench/data/generate_width.py \
	bench/data/ssb.sql \
	bench/data/tpch.sql \
	bench/data/weblog.sql \
	bench/data/width.sql \
	bench/datasets.py \
	bench/engines.py \
	bench/headlines.py \
	bench/json_clients.py \
	bench/measure.py \
	bench/report.py \
	bench/run \
	bench/suites \
	bench/width_cases.py
