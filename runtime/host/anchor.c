/* SPDX-License-Identifier: MIT */
/* Linked into each program by the libarcprof.so script. Its reference keeps --as-needed from
 * dropping the library when only other libraries, or objects yet to come, call the hooks. */
extern const char arcprof_anchor;

__attribute__((used, retain)) static const char *const needs_arcprof = &arcprof_anchor;
