/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --save, as a view: it asks the readers for everything that any other view could. */
#include "archive/archive.h"

#include "cli/settings.h"
#include "views/compare/views.h"

static uint32_t archive_detail(const struct settings *settings)
{
    return DETAIL_INLINE_LATER | DETAIL_INLINED_MARKS | DETAIL_UNUSED | DETAIL_STATIC_CALLS |
           DETAIL_TRACE | (settings->html.no_source ? 0 : DETAIL_SOURCE_TEXT);
}

static bool archive_write(const struct report *report, FILE *out, struct error *error)
{
    if (report->terminal_width > 0)
        return fail_usage(error, "an archive is not text; give --save a file's name");
    return archive_encode(report->profile, out, error);
}

const struct view view_archive = {
    .name = "archive",
    .parts = PARTS_OWN_WAY,
    .detail = archive_detail,
    .write = archive_write,
};
