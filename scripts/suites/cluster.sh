# shellcheck shell=bash
# PostgreSQL, MariaDB, SQLite, Trino, Spark and SeaweedFS on loopback, as sources and as object storage. It needs micromamba.
need_debian_packages curl default-jdk-headless libsqliteodbc mariadb-server-core odbc-mariadb odbc-postgresql postgresql procps
need_python_packages tpchgen-cli
need_conda_package trino-server=434
need_conda_package pyspark=4.1.2
need_conda_package seaweedfs=4.18
build release
run_pytest tests/cluster
