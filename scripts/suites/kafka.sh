# shellcheck shell=bash
# Streams from a real Kafka broker on loopback.
need_kafka
build release
run_pytest tests/kafka
