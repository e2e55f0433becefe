# libarcprof: one core, with either the wrappers (libarcprof.so.1) or none (libarcprof.a).

runtime_sources += \
	runtime/base/arena.c \
	runtime/base/arena.h \
	runtime/base/change_list.h \
	runtime/base/glob.c \
	runtime/base/glob.h \
	runtime/base/lock.h \
	runtime/base/mappings.c \
	runtime/base/mappings.h \
	runtime/base/strings.c \
	runtime/base/system.c \
	runtime/base/system.h \
	runtime/base/table.c \
	runtime/base/table.h \
	runtime/base/table_layout.h \
	runtime/base/text.c \
	runtime/base/text.h \
	runtime/base/warning.c \
	runtime/base/warning.h \
	runtime/count/arcs.c \
	runtime/count/arcs.h \
	runtime/count/counters.c \
	runtime/count/counters.h \
	runtime/count/enter_exit.c \
	runtime/count/enter_exit.h \
	runtime/count/finished.c \
	runtime/count/finished.h \
	runtime/count/hook_layout.h \
	runtime/count/hot_arcs.c \
	runtime/count/hot_arcs.h \
	runtime/count/parked.c \
	runtime/count/parked.h \
	runtime/count/shadow.c \
	runtime/count/shadow.h \
	runtime/count/shadow_layout.h \
	runtime/count/state.h \
	runtime/count/timed/calibration.c \
	runtime/count/timed/calibration.h \
	runtime/count/timed/ticks.c \
	runtime/count/timed/ticks.h \
	runtime/count/timed/timed.c \
	runtime/count/timed/timed.h \
	runtime/count/timed/timing.c \
	runtime/count/timed/timing.h \
	runtime/count/timed/trace.h \
	runtime/format.h \
	runtime/format_copies.h \
	runtime/format_counted.h \
	runtime/format_timed.h \
	runtime/gmon/gmon.c \
	runtime/gmon/gmon.h \
	runtime/gmon/gmon_data.c \
	runtime/gmon/gmon_data.h \
	runtime/host/api.c \
	runtime/host/api.h \
	runtime/host/gmon_entries.c \
	runtime/modules/choice.c \
	runtime/modules/choice.h \
	runtime/modules/copies.c \
	runtime/modules/copies.h \
	runtime/modules/copies_folder.c \
	runtime/modules/copies_folder.h \
	runtime/modules/identity.c \
	runtime/modules/identity.h \
	runtime/modules/modules.c \
	runtime/modules/modules.h \
	runtime/modules/notes.c \
	runtime/modules/notes.h \
	runtime/modules/original.c \
	runtime/modules/original.h \
	runtime/patch/bindings.c \
	runtime/patch/bindings.h \
	runtime/patch/chosen.c \
	runtime/patch/chosen.h \
	runtime/patch/connections.c \
	runtime/patch/entries.h \
	runtime/patch/modules.c \
	runtime/patch/modules.h \
	runtime/patch/patch.h \
	runtime/patch/rewrite.c \
	runtime/patch/rewrite.h \
	runtime/patch/state.h \
	runtime/record/file.c \
	runtime/record/file.h \
	runtime/record/image.c \
	runtime/record/image.h \
	runtime/record/job.c \
	runtime/record/job.h \
	runtime/record/ledger.c \
	runtime/record/ledger.h \
	runtime/record/log.c \
	runtime/record/log.h \
	runtime/record/phases.c \
	runtime/record/phases.h \
	runtime/record/recording.c \
	runtime/record/recording.h \
	runtime/record/run.c \
	runtime/record/run.h \
	runtime/record/state.h \
	runtime/record/storage.c \
	runtime/record/storage.h \
	runtime/sample/event.c \
	runtime/sample/event.h \
	runtime/sample/idle.c \
	runtime/sample/idle.h \
	runtime/sample/interrupted.h \
	runtime/sample/kernel_time.c \
	runtime/sample/kernel_time.h \
	runtime/sample/off_tick.c \
	runtime/sample/off_tick.h \
	runtime/sample/offbeat.c \
	runtime/sample/offbeat.h \
	runtime/sample/openmp.c \
	runtime/sample/openmp.h \
	runtime/sample/origins.c \
	runtime/sample/origins.h \
	runtime/sample/origins_layout.h \
	runtime/sample/posix_timer.c \
	runtime/sample/posix_timer.h \
	runtime/sample/redelivery.c \
	runtime/sample/redelivery.h \
	runtime/sample/restart.c \
	runtime/sample/restart.h \
	runtime/sample/sample_signal.c \
	runtime/sample/sample_signal.h \
	runtime/sample/sampler.c \
	runtime/sample/sampler.h \
	runtime/sample/sandbox.c \
	runtime/sample/sandbox.h \
	runtime/sample/stacks.c \
	runtime/sample/stacks.h \
	runtime/sample/state.h \
	runtime/sample/timer.c \
	runtime/sample/timer.h \
	runtime/sample/tree.c \
	runtime/sample/tree.h \
	runtime/sample/waiting.h \
	runtime/sample/wall.c \
	runtime/sample/wall.h \
	runtime/start.c \
	runtime/start.h \
	runtime/state/block.h \
	runtime/state/linkage.h \
	runtime/state/process.c \
	runtime/state/process.h \
	runtime/state/settings.c \
	runtime/state/settings.h \
	runtime/state/started.h \
	runtime/state/thread.c \
	runtime/state/thread.h \
	runtime/state/thread_name.c \
	runtime/state/thread_name.h \
	runtime/thread_life.c \
	runtime/thread_life.h

wrapper_sources = \
	runtime/host/dynamic.c \
	runtime/host/dynamic.h \
	runtime/host/call_instructions.h \
	runtime/host/harmless_imports.c \
	runtime/host/harmless_imports.h \
	runtime/host/masks.h \
	runtime/host/next.c \
	runtime/host/next.h \
	runtime/host/offbeat_safety.c \
	runtime/host/openmp_binding.c \
	runtime/host/openmp_binding.h \
	runtime/host/openmp_entries.h \
	runtime/host/openmp_version.S \
	runtime/host/shared.c \
	runtime/host/relay.c \
	runtime/host/relay.h \
	runtime/host/waits.c \
	runtime/host/waits.h \
	runtime/host/wrap_actions.c \
	runtime/host/wrap_input_output.c \
	runtime/host/wrap_jumps.c \
	runtime/host/wrap_locking.c \
	runtime/host/wrap_masks.c \
	runtime/host/wrap_names.c \
	runtime/host/wrap_old_masks.c \
	runtime/host/wrap_notifications.c \
	runtime/host/wrap_openmp.c \
	runtime/host/wrap_privileges.c \
	runtime/host/wrap_processes.c \
	runtime/host/wrap_sleeps.c \
	runtime/host/wrap_syscall.c \
	runtime/host/wrap_threads.c \
	runtime/host/wrap_unloading.c \
	runtime/host/wrapped.c

# The hooks call C without saving vector registers, so it must use none.
runtime_cflags = $(AM_CFLAGS) -fvisibility=hidden -mgeneral-regs-only
# A layer keeps what depends on the processor in a folder named for it.
runtime_cppflags = -I$(srcdir)/runtime $(foreach layer,base count sample unwind,-I$(srcdir)/runtime/$(layer)/$(ARCH))
arch_flags =

if ARCH_X86_64
# Without the mark, linking us would switch control-flow protection off for the whole program.
arch_flags += -fcf-protection
wrapper_sources += runtime/host/x86_64/loader_hook.c runtime/host/x86_64/call_instructions.c runtime/host/x86_64/openmp.S
runtime_sources += \
	runtime/base/x86_64/arch.c \
	runtime/base/x86_64/arch.h \
	runtime/base/x86_64/stack.S \
	runtime/count/x86_64/enter.S \
	runtime/count/x86_64/hook_support.c \
	runtime/count/x86_64/hooks.S \
	runtime/count/x86_64/hooks.h \
	runtime/patch/x86_64/batch.c \
	runtime/patch/x86_64/batch.h \
	runtime/patch/x86_64/callee.c \
	runtime/patch/x86_64/callee.h \
	runtime/patch/x86_64/emit.c \
	runtime/patch/x86_64/emit.h \
	runtime/patch/x86_64/entries.c \
	runtime/patch/x86_64/entry_list.c \
	runtime/patch/x86_64/entry_list.h \
	runtime/patch/x86_64/excerpt.c \
	runtime/patch/x86_64/excerpt.h \
	runtime/patch/x86_64/instructions.c \
	runtime/patch/x86_64/instructions.h \
	runtime/patch/x86_64/patch.c \
	runtime/patch/x86_64/scratch.c \
	runtime/patch/x86_64/scratch.h \
	runtime/patch/x86_64/stub_frames.c \
	runtime/patch/x86_64/stub_memory.c \
	runtime/patch/x86_64/stub_memory.h \
	runtime/patch/x86_64/stubs.c \
	runtime/patch/x86_64/stubs.h \
	runtime/sample/x86_64/context.h
endif

if ARCH_AARCH64
# Likewise for branch protection. Outlined atomics would be libgcc's code, not counted as ours.
arch_flags += -mbranch-protection=standard -mno-outline-atomics
wrapper_sources += runtime/host/aarch64/loader_hook.c runtime/host/aarch64/call_instructions.c runtime/host/aarch64/openmp.S
runtime_sources += \
	runtime/base/aarch64/arch.h \
	runtime/base/aarch64/assembly.inc \
	runtime/base/aarch64/stack.S \
	runtime/count/aarch64/hooks.S \
	runtime/count/aarch64/hooks.h \
	runtime/patch/aarch64/entries.c \
	runtime/patch/aarch64/patch.c \
	runtime/patch/aarch64/slot_hooks.h \
	runtime/sample/aarch64/context.h
endif

noinst_LTLIBRARIES += runtime/libcore.la
runtime_libcore_la_SOURCES = $(runtime_sources)
runtime_libcore_la_CPPFLAGS = $(runtime_cppflags)
runtime_libcore_la_CFLAGS = $(runtime_cflags) $(arch_flags)
runtime_libcore_la_CCASFLAGS = $(arch_flags)

# -z now: lazy binding must never run in a hook. -Bsymbolic: our wrappers call each other.
# --sort-section puts LARGE variables last, and noseparate-code spares the loader two mappings.
lib_LTLIBRARIES += runtime/libarcprof.la
runtime_libarcprof_la_SOURCES = $(wrapper_sources)
runtime_libarcprof_la_CPPFLAGS = $(runtime_cppflags)
runtime_libarcprof_la_CFLAGS = $(runtime_cflags) $(arch_flags)
runtime_libarcprof_la_CCASFLAGS = $(arch_flags)
runtime_libarcprof_la_DEPENDENCIES = runtime/libcore.la runtime/host/openmp.map
EXTRA_DIST += runtime/host/openmp.map
# gold would export the symbol that openmp_version.S hides, so GNU ld takes its place here.
runtime_libarcprof_la_LIBADD = runtime/libcore.la $(subst gold,bfd,$(filter %-ld=gold,$(LDFLAGS)))
runtime_libarcprof_la_LDFLAGS = -version-info 1:0:0 -no-undefined \
	-Wl,-z,now -Wl,-z,relro -Wl,-z,nodelete -Wl,-Bsymbolic-functions \
	-Wl,--sort-section=name -Wl,-z,noseparate-code \
	-Wl,-z,start-stop-visibility=hidden -Wl,--version-script,$(srcdir)/runtime/host/openmp.map

include_HEADERS += runtime/arcprof.h

compile_runtime = $(CC) $(DEFS) $(runtime_cppflags) $(CPPFLAGS) $(runtime_cflags) $(arch_flags) \
	$(CFLAGS)

# One object, so that a static link takes all of it or nothing, with our inner names made local.
# Of the linkers, only GNU ld is sure to follow the script.
runtime/libarcprof.a: runtime/libcore.la runtime/host/static_library.c runtime/host/static_library.ld
	$(AM_V_GEN)$(compile_runtime) -c $(srcdir)/runtime/host/static_library.c -o runtime/static_library.o
	$(AM_V_at)$(CC) -r -nostdlib -fuse-ld=bfd -Wl,--build-id=none \
	    -Wl,-T,$(srcdir)/runtime/host/static_library.ld \
	    runtime/static_library.o -Wl,--whole-archive runtime/.libs/libcore.a -Wl,--no-whole-archive \
	    -o runtime/arcprof.o
	$(AM_V_at)$(OBJCOPY) --localize-hidden runtime/arcprof.o
	$(AM_V_at)rm -f $@ && $(AR) $(ARFLAGS) $@ runtime/arcprof.o && $(RANLIB) $@

runtime/libarcprof-anchor.o: runtime/host/anchor.c
	$(AM_V_GEN)$(MKDIR_P) runtime && $(compile_runtime) -g0 -c $(srcdir)/runtime/host/anchor.c -o $@

runtimelibdir = $(libdir)
runtimelib_DATA = runtime/libarcprof.a runtime/libarcprof-anchor.o
CLEANFILES += $(runtimelib_DATA) runtime/static_library.o runtime/arcprof.o
EXTRA_DIST += runtime/host/anchor.c runtime/host/static_library.c runtime/host/static_library.ld

# libarcprof.so becomes a linker script: see anchor.c. The .la file would lead libtool past it.
install-exec-hook:
	cd '$(DESTDIR)$(libdir)' && rm -f libarcprof.so libarcprof.la && \
	    printf '/* GNU ld script */\nINPUT(libarcprof-anchor.o libarcprof.so.1)\n' >libarcprof.so && \
	    chmod 644 libarcprof.so

uninstall-local:
	rm -f '$(DESTDIR)$(libdir)/libarcprof.so' '$(DESTDIR)$(libdir)'/libarcprof.so.1*

check_scripts += tests/unit/imports
check_PROGRAMS += tests/unit/test_table tests/unit/test_runtime_text
tests_unit_test_table_SOURCES = tests/unit/test_table.c runtime/base/system.c runtime/base/table.c
tests_unit_test_table_CPPFLAGS = $(runtime_cppflags)
tests_unit_test_table_LDADD = -lcmocka
tests_unit_test_runtime_text_SOURCES = tests/unit/test_runtime_text.c runtime/base/system.c runtime/base/text.c
tests_unit_test_runtime_text_CPPFLAGS = $(runtime_cppflags)
tests_unit_test_runtime_text_LDADD = -lcmocka
check_PROGRAMS += tests/unit/test_job
tests_unit_test_job_SOURCES = tests/unit/test_job.c runtime/base/system.c runtime/base/text.c \
	runtime/record/job.c
tests_unit_test_job_CPPFLAGS = $(runtime_cppflags)
tests_unit_test_job_LDADD = -lcmocka

if ARCH_X86_64
check_PROGRAMS += tests/unit/test_excerpt
tests_unit_test_excerpt_SOURCES = tests/unit/test_excerpt.c \
	runtime/patch/x86_64/excerpt.c \
	runtime/patch/x86_64/instructions.c \
	runtime/x86/decoder.c
tests_unit_test_excerpt_CPPFLAGS = $(runtime_cppflags)
tests_unit_test_excerpt_LDADD = -lcmocka
check_PROGRAMS += tests/unit/test_scratch
tests_unit_test_scratch_SOURCES = tests/unit/test_scratch.c \
	runtime/patch/x86_64/scratch.c \
	runtime/x86/decoder.c
tests_unit_test_scratch_CPPFLAGS = $(runtime_cppflags)
tests_unit_test_scratch_LDADD = -lcmocka
endif

# make soak [KILLS=500]
KILLS = 500
soak: install-scratch
	@ARCPROF_PREFIX='$(scratch_prefix)' PYTHONPATH='$(abs_srcdir)/tests' \
	    /usr/bin/python3 -B -m soak $(KILLS)
