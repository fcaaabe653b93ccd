EXTRA_DIST += pytest.ini tests/__init__.py tests/conftest.py tests/corpora tests/e2e tests/sql tests/support tests/unit/unit.h
