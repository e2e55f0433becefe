lib_LTLIBRARIES = libshapes.la
libshapes_la_SOURCES = shapes.c shapes.h
bin_PROGRAMS = prog
prog_SOURCES = main.c
prog_LDADD = libshapes.la
