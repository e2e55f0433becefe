/* Forbids mprotect once it runs, and then uses libstep.so. */
#include <dlfcn.h>

#include "cases/check.h"
#include "cases/forbid.h"

int main(void)
{
    forbid(SYS_mprotect);
    void *const plugin = dlopen("./libstep.so", RTLD_NOW);
    CHECK(plugin != NULL);
    for (int i = 0; i < 5000; i++)
        ((void (*)(void))dlsym(plugin, "step"))();
}
