libashlar_a_SOURCES +=
