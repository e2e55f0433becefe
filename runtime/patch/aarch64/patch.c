/* SPDX-License-Identifier: MIT */
/* There are no stubs on aarch64: every arc stays with a hook. Context: hook, for all. */
#include "patch/patch.h"

uint32_t patch_find(uintptr_t callee, uintptr_t site)
{
    (void)callee, (void)site;
    return STUB_IMPOSSIBLE;
}

void patch_arcs(const struct patch_arc *arcs, size_t count)
{
    (void)arcs, (void)count;
}

void patch_forget_range(uintptr_t start, uintptr_t end)
{
    (void)start, (void)end;
}

void patch_release(uintptr_t start, uintptr_t end)
{
    (void)start, (void)end;
}

bool patch_is_counting(uintptr_t pc)
{
    (void)pc;
    return false;
}

uintptr_t patch_skip_library_stub(uintptr_t pc)
{
    return pc;
}

uintptr_t patch_redirect(uintptr_t pc)
{
    return pc;
}

bool patch_describe_frame(uintptr_t pc, struct patch_frame *frame)
{
    (void)pc, (void)frame;
    return false;
}
