# Symbols, debug information, and the builder that turns addresses into the model.

report_sources += \
	gprof-report/model/builder.c \
	gprof-report/model/builder.h \
	gprof-report/model/builder_calls.c \
	gprof-report/model/builder_clones.c \
	gprof-report/model/builder_functions.c \
	gprof-report/model/builder_images.c \
	gprof-report/model/builder_openmp.c \
	gprof-report/model/builder_places.c \
	gprof-report/model/builder_stacks.c \
	gprof-report/model/builder_state.h \
	gprof-report/model/builder_tail_calls.c \
	gprof-report/model/display_names.c \
	gprof-report/model/display_names.h \
	gprof-report/model/merge_modules.c \
	gprof-report/model/merge_modules.h \
	gprof-report/model/naming_options.h \
	gprof-report/model/short_name.c \
	gprof-report/model/short_name.h \
	gprof-report/symbols/binary.c \
	gprof-report/symbols/binary.h \
	gprof-report/symbols/clone_name.c \
	gprof-report/symbols/clone_name.h \
	gprof-report/symbols/debug_info.c \
	gprof-report/symbols/debug_info.h \
	gprof-report/symbols/demangle.c \
	gprof-report/symbols/demangle.h \
	gprof-report/symbols/dwarf_entries.c \
	gprof-report/symbols/dwarf_entries.h \
	gprof-report/symbols/dwarf_forms.c \
	gprof-report/symbols/dwarf_forms.h \
	gprof-report/symbols/elf_file.c \
	gprof-report/symbols/elf_file.h \
	gprof-report/symbols/elf_symbols.c \
	gprof-report/symbols/identity.c \
	gprof-report/symbols/identity.h \
	gprof-report/symbols/inlined_copies.c \
	gprof-report/symbols/inlined_copies.h \
	gprof-report/symbols/instruction.c \
	gprof-report/symbols/instruction.h \
	gprof-report/symbols/instruction_aarch64.c \
	gprof-report/symbols/instruction_x86.c \
	gprof-report/symbols/kept_format.c \
	gprof-report/symbols/kept_names.c \
	gprof-report/symbols/kept_names.h \
	gprof-report/symbols/line_table.c \
	gprof-report/symbols/line_table.h \
	gprof-report/symbols/namesakes.c \
	gprof-report/symbols/namesakes.h \
	gprof-report/symbols/nm_symbols.c \
	gprof-report/symbols/objdump.c \
	gprof-report/symbols/objdump.h \
	gprof-report/symbols/origins.c \
	gprof-report/symbols/origins.h \
	gprof-report/symbols/plt.c \
	gprof-report/symbols/readers.h \
	gprof-report/symbols/search.c \
	gprof-report/symbols/search.h \
	gprof-report/symbols/sorted.h \
	gprof-report/symbols/symbol_table.c \
	gprof-report/symbols/symbol_table.h \
	gprof-report/symbols/unwind_entries.c

check_PROGRAMS += tests/unit/clone_name
tests_unit_clone_name_SOURCES = tests/unit/clone_name.c

check_PROGRAMS += tests/unit/display_names
tests_unit_display_names_SOURCES = tests/unit/display_names.c
