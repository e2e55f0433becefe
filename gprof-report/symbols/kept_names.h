/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a report learned of a module, kept in DATA_DIRECTORY/names/KEY for when the module is gone
 * or rebuilt. `key` is from identity_key. */
#ifndef SYMBOLS_KEPT_NAMES_H
#define SYMBOLS_KEPT_NAMES_H

#include <stdio.h>

#include "symbols/binary.h"

#define KEPT_NAMES_DIRECTORY "names"

/* Fills a binary that has no files. False if nothing sound was kept; a damaged file is warned of.
 */
bool kept_names_load(struct binary *binary, const char *data_directory, const char *key);

/* Adds to what was kept before: the symbols that were used or, with `everything`, all of them.
 * Does nothing where it cannot write. */
void kept_names_save(struct binary *binary, const char *data_directory, const char *key,
                     bool everything);

void kept_names_remove(const char *data_directory, const char *key);

/* The file, less the checksum that ends it. */
void kept_names_encode(const struct binary *binary, const char *key, FILE *out);
bool kept_names_decode(struct binary *binary, const char *key, struct cursor *in);

#endif
