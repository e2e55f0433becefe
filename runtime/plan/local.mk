# The planning of what to patch in a module.

runtime_sources += \
	runtime/plan/dynamic.c \
	runtime/plan/dynamic.h \
	runtime/plan/library_calls.c \
	runtime/plan/list.c \
	runtime/plan/list.h \
	runtime/plan/plan.c \
	runtime/plan/plan.h \
	runtime/plan/slots.c \
	runtime/plan/slots.h \
	runtime/plan/unwind_tables.c \
	runtime/plan/unwind_tables.h

if ARCH_X86_64
runtime_sources += \
	runtime/plan/x86_64/effects.c \
	runtime/plan/x86_64/effects.h \
	runtime/plan/x86_64/functions.c \
	runtime/plan/x86_64/idioms.c \
	runtime/plan/x86_64/idioms.h \
	runtime/plan/x86_64/loaded_slot.c \
	runtime/plan/x86_64/loaded_slot.h \
	runtime/plan/x86_64/pointers.c \
	runtime/plan/x86_64/roles.c \
	runtime/plan/x86_64/room.c \
	runtime/plan/x86_64/room.h \
	runtime/plan/x86_64/slot_search.c \
	runtime/plan/x86_64/survey.c \
	runtime/plan/x86_64/survey.h \
	runtime/plan/x86_64/sweep.c \
	runtime/plan/x86_64/symbols.c \
	runtime/plan/x86_64/unwind_entries.c \
	runtime/plan/x86_64/ways.c \
	runtime/x86/skim.c \
	runtime/x86/skim.h
endif

if ARCH_AARCH64
runtime_sources += \
	runtime/plan/aarch64/functions.c \
	runtime/plan/aarch64/plt.h \
	runtime/plan/aarch64/slot_search.c
endif
