bin_PROGRAMS += runtime/launcher/arcprof
runtime_launcher_arcprof_SOURCES = \
	runtime/launcher/launcher.h \
	runtime/launcher/library.c \
	runtime/launcher/main.c \
	runtime/launcher/options.c \
	runtime/launcher/program.c \
	runtime/launcher/report.c \
	runtime/launcher/supervise.c \
	runtime/launcher/support.c
runtime_launcher_arcprof_CPPFLAGS = $(AM_CPPFLAGS) -DLIBDIR='"$(libdir)"' \
	-DLIBDIR_FROM_BINDIR='"$(shell realpath -ms --relative-to='$(bindir)' '$(libdir)')"'
runtime_launcher_arcprof_LDADD =
