/* SPDX-License-Identifier: MIT */
/* Lets a program choose what arcprof records. For C and C++.
 *
 *   arcprof_pause();         stops counting and sampling, in every thread
 *   arcprof_resume();        starts again; pauses do not nest
 *   arcprof_phase("solve");  what follows belongs to this name; NULL or "" ends the phase
 *
 * The program links and runs without libarcprof too, and then these do nothing. */
#ifndef ARCPROF_H
#define ARCPROF_H

#ifdef __PIC__
#define ARCPROF_FIND_(type, name) name
#else
/* Here the linker would fix a missing weak symbol at zero, and the launcher could not supply it. */
#include <dlfcn.h>
#define ARCPROF_FIND_(type, name) (name ? name : __extension__(type) dlsym(0, #name))
#endif

#define ARCPROF_WEAK_ __attribute__((weak, visibility("default")))
#define ARCPROF_INLINE_ static __inline__ __attribute__((no_instrument_function, unused))

#ifdef __cplusplus
extern "C" {
#endif

ARCPROF_WEAK_ void arcprof_pause(void);
ARCPROF_WEAK_ void arcprof_resume(void);
ARCPROF_WEAK_ void arcprof_phase(const char *name);

#ifdef __cplusplus
}
#endif

ARCPROF_INLINE_ void arcprof_pause_if_loaded(void)
{
    void (*const found)(void) = ARCPROF_FIND_(void (*)(void), arcprof_pause);
    if (found)
        found();
}

ARCPROF_INLINE_ void arcprof_resume_if_loaded(void)
{
    void (*const found)(void) = ARCPROF_FIND_(void (*)(void), arcprof_resume);
    if (found)
        found();
}

ARCPROF_INLINE_ void arcprof_phase_if_loaded(const char *name)
{
    void (*const found)(const char *) = ARCPROF_FIND_(void (*)(const char *), arcprof_phase);
    if (found)
        found(name);
}

#define arcprof_pause arcprof_pause_if_loaded
#define arcprof_resume arcprof_resume_if_loaded
#define arcprof_phase arcprof_phase_if_loaded

#endif
