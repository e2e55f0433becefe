/* SPDX-License-Identifier: MIT */
/* A list that only grows, at its end and with no lock. Context: signal, for all. */
#include "modules/notes.h"

#include <string.h>

#include "base/system.h"

static struct note *first;

void notes_add(uint32_t module, const struct format_counted *counted,
               const struct format_left_alone *left_alone)
{
    const size_t list_size = counted->left_alone * sizeof *left_alone;
    struct note **end = &first;
    for (struct note *old; (old = LOAD(*end)) != NULL; end = &old->next)
        if (old->module == module && memcmp(&old->counted, counted, sizeof *counted) == 0 &&
            (list_size == 0 || memcmp(old->left_alone, left_alone, list_size) == 0))
            return;
    struct note *const note = system_keep(sizeof *note + list_size);
    if (note == NULL)
        return;
    note->module = module;
    note->size = sizeof *counted + list_size;
    note->counted = *counted;
    if (list_size != 0)
        memcpy(note->left_alone, left_alone, list_size);
    while (!REPLACE(*end, NULL, note))
        end = &(*end)->next;
}

const struct note *notes_after(const struct note *note)
{
    return note != NULL ? LOAD(note->next) : LOAD(first);
}
