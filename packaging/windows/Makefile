# One Windows DLL. packaging/windows/build runs this in an empty folder, with ROOT, HOST, SOURCES and VERSION set.
CC = $(HOST)-gcc
HARDENING = -fstack-protector-strong -D_FORTIFY_SOURCE=2
HARDENING_LDFLAGS = -Wl,--dynamicbase,--nxcompat $(if $(filter x86_64-%,$(HOST)),-Xlinker --high-entropy-va)
# x87 arithmetic would round doubles twice.
CFLAGS = -std=gnu11 -O3 -msse2 -mfpmath=sse -ffunction-sections $(HARDENING)
WARNINGS = -Wall -Wextra -Wshadow -Wno-missing-field-initializers $(if $(ASHLAR_WERROR),-Werror)
CPPFLAGS = -I$(ROOT) -isystem $(SOURCES)/curl/include -isystem $(SOURCES)/lz4/lib -DPACKAGE_VERSION='"$(VERSION)"' \
	-DCURL_STATICLIB -DWIN32_LEAN_AND_MEAN -D_POSIX_THREAD_SAFE_FUNCTIONS -D__USE_MINGW_ANSI_STDIO -MMD

sources := $(filter-out %_posix.c,$(wildcard $(ROOT)/shared/*.c $(ROOT)/driver/*.c $(ROOT)/driver/*/*.c))
objects := $(sources:$(ROOT)/%.c=%.o)

ashlarodbc.dll: exports.def $(objects) dialog.o lz4.o curl/lib/libcurl.a
	$(CC) $(HARDENING) $(HARDENING_LDFLAGS) -shared -static -s -Wl,--gc-sections,--enable-stdcall-fixup -o $@ $^ \
		-lodbccp32 -lws2_32 -lcrypt32 -lbcrypt -lsecur32 -liphlpapi

exports.def: $(objects)
	(echo EXPORTS; $(HOST)-nm $^ | sed -En 's/.* T _?((SQL|ConfigDSN)[A-Za-z]*).*/\1/p') > $@

$(objects): %.o: $(ROOT)/%.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) -c -o $@ $<

dialog.o: $(ROOT)/driver/windows/dialog.rc $(ROOT)/driver/windows/controls.h
	$(HOST)-windres -I$(ROOT) -o $@ $<

lz4.o:
	$(CC) $(CFLAGS) -c -o $@ $(SOURCES)/lz4/lib/lz4.c

curl/lib/libcurl.a:
	cmake -S $(SOURCES)/curl -B curl --no-warn-unused-cli -Wno-dev -DCMAKE_SYSTEM_NAME=Windows \
		-DCMAKE_C_COMPILER=$(CC) -DCMAKE_RC_COMPILER=$(HOST)-windres -DCMAKE_C_FLAGS='-O2 -ffunction-sections $(HARDENING)' \
		-DCMAKE_FIND_ROOT_PATH=/usr/$(HOST) -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY \
		-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY -DBUILD_SHARED_LIBS=OFF -DBUILD_CURL_EXE=OFF -DBUILD_TESTING=OFF \
		-DHTTP_ONLY=ON -DENABLE_UNICODE=ON -DCURL_USE_SCHANNEL=ON -DCURL_ZLIB=OFF -DCURL_BROTLI=OFF -DCURL_ZSTD=OFF \
		-DCURL_USE_LIBSSH2=OFF -DCURL_USE_LIBPSL=OFF -DUSE_LIBIDN2=OFF -DUSE_NGHTTP2=OFF -DPICKY_COMPILER=OFF > curl.log
	$(MAKE) -C curl >> curl.log
	touch $@

# For a change of flags.
$(objects) lz4.o curl/lib/libcurl.a: $(ROOT)/packaging/windows/Makefile

-include $(objects:.o=.d)
