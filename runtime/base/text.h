/* SPDX-License-Identifier: MIT */
/* Builds and parses strings without stdio. Context: signal, for all. */
#ifndef ARCPROF_BASE_TEXT_H
#define ARCPROF_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Knows %s, %d, %lu and %lx. False if the result was cut to fit. */
bool text_format(char *to, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool text_format_list(char *to, size_t capacity, const char *format, va_list arguments);

/* Reads digits and moves past them. False if there are none, or too many. */
bool text_read_number(const char **text, unsigned base, uint64_t *number);

/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);

/* The first `wanted` in `text`, or its closing NUL. */
const char *text_find(const char *text, char wanted);

const char *text_base_name(const char *path);

/* A copy that lasts as long as the process, or NULL. */
char *text_keep(const char *text);

/* Folds bytes into an FNV-1a hash, which starts at TEXT_HASH_START. */
uint64_t text_hash(uint64_t hash, const void *bytes, size_t size);
#define TEXT_HASH_START UINT64_C(0xcbf29ce484222325)

#endif
