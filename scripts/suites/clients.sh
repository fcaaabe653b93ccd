# shellcheck shell=bash
# Real clients against a real server.
need_debian_packages libdbd-odbc-perl libreoffice-base libreoffice-base-drivers libreoffice-calc python3-uno r-cran-rodbc
need_debian_packages default-jdk-headless maven libkrb5-dev python3-dev
need_python_packages arrow-odbc "numpy>=2" "pandas>=2.2.2" kylinpy phoenixdb "sqlalchemy<2"
build release
run_pytest tests/clients
