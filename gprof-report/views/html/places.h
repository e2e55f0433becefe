/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A place is a line of a function: all that the page needs to know of a location. */
#ifndef VIEWS_HTML_PLACES_H
#define VIEWS_HTML_PLACES_H

#include "model/profile.h"

struct page_places {
    VECTOR(uint32_t) examples; /* for each place, one of its locations */
    uint32_t *of_location;     /* parallel to profile.locations */
};

void page_places_create(struct page_places *places, const struct profile *profile);
void page_places_free(struct page_places *places);

#endif
