AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I. -isystem proto $(CORE_CFLAGS) $(HDF5_CFLAGS:-I%=-isystem %) $(CURSES_CFLAGS)
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wcast-qual \
  -Wwrite-strings -Wformat-security -Wundef -Wvla -Wno-missing-field-initializers $(WERROR)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)
ARFLAGS = cr
# Everything but the screen. Tests link this without curses, so a dependency that points the wrong way fails there.
CORE_LDADD = libcore.a libproto.a $(CORE_LIBS) $(HDF5_LIBS) -lm

bin_PROGRAMS = tftop
tftop_SOURCES = src/main.c
tftop_LDADD = libui.a $(CORE_LDADD) $(CURSES_LIBS)

# `make static` links the same objects into one file that needs nothing of the machine but its kernel.
static_tftop_SOURCES = $(tftop_SOURCES) src/cli/documents.c
static_tftop_CPPFLAGS = $(AM_CPPFLAGS) -DLICENCES_FILE='"static/LICENSES"'
static_tftop_LDADD = libui.a libcore.a libproto.a $(STATIC_LINKED)
# Snappy is C++ inside.
STATIC_LINKED = $(STATIC_LIBS) $(HDF5_LIBS) -lstdc++ -lm
static_tftop_LDFLAGS = -static -s -Wl,--gc-sections $(STATIC_LOCALE_CALLS:%=-Wl,--wrap=%)
# What src/ui/term/static_locale.c stands in for.
STATIC_LOCALE_CALLS = setlocale nl_langinfo wcwidth iswprint mbtowc mblen wcrtomb wcsrtombs

src/cli/static_tftop-documents.$(OBJEXT): man/tftop.txt static/LICENSES
static/LICENSES: scripts/collect-licences LICENSE Makefile
	$(AM_V_GEN)$(MKDIR_P) static && \
	  $(srcdir)/scripts/collect-licences $(srcdir)/LICENSE $(CC) $(LDFLAGS) $(STATIC_LINKED) $(LIBS) > $@.tmp && mv $@.tmp $@

.PHONY: static deb wheel
static: $(BUILT_SOURCES)
	@$(MAKE) $(AM_MAKEFLAGS) static/tftop$(EXEEXT)

deb: static
	$(AM_V_at)MAKE='$(MAKE)' $(srcdir)/scripts/make-deb $(VERSION) "$$($(CC) -dumpmachine)"

wheel: static
	$(AM_V_at)MAKE='$(MAKE)' $(srcdir)/scripts/make-wheel $(VERSION) "$$($(CC) -dumpmachine)"

AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror

noinst_LIBRARIES = libui.a libcore.a libproto.a
include src/sources.am

nodist_libproto_a_SOURCES = $(PROTOS:.proto=.pb-c.c)
libproto_a_CFLAGS = -std=c11
BUILT_SOURCES = $(PROTOS:.proto=.pb-c.c) builtin_terminfo.h

proto/%.pb-c.c proto/%.pb-c.h: proto/%.proto
	$(AM_V_GEN)$(MKDIR_P) proto && $(PROTOC_C) --proto_path=$(srcdir)/proto --c_out=proto $<

# ncurses takes a compiled entry in base64 from the TERMINFO variable.
builtin_terminfo.h: share/tftop.terminfo
	$(AM_V_GEN)$(MKDIR_P) $@.d && tic -x -o $@.d $< && \
	  entry=$$(infocmp -A $@.d -x -0 -q -Q2 tftop) && rm -r $@.d && \
	  echo "#define BUILTIN_TERMINFO \"$$entry\"" > $@

# The included files add to these.
EXTRA_DIST = $(PROTOS) scripts share/tftop.terminfo README.md CHANGELOG.md LICENSE docs
EXTRA_PROGRAMS = static/tftop
CLEANFILES = $(BUILT_SOURCES) $(PROTOS:.proto=.pb-c.h) $(EXTRA_PROGRAMS) static/LICENSES tftop_*.deb tftop-*.whl
check_PROGRAMS =
check_LIBRARIES =
TESTS =

include share/share.am
include man/man.am
include tests/sources.am
include tests/unit/unit.am
include tests/e2e/e2e.am
include tests/fuzz/fuzz.am
include bench/bench.am
