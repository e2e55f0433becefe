/* usage: reloading PLUGIN LIBRARY...
 * Loads each library, and then runs and unloads the plugin, which binds to it. */
#include <dlfcn.h>

#include "cases/check.h"

int main(int count, char **names)
{
    for (int i = 2; i < count; i++) {
        void *const library = dlopen(names[i], RTLD_LAZY | RTLD_GLOBAL);
        void *const plugin = dlopen(names[1], RTLD_LAZY);
        CHECK(library != NULL && plugin != NULL);
        ((int (*)(int))dlsym(plugin, "plugin_work"))(i == 2 ? 3000 : 1);
        CHECK(dlclose(plugin) == 0 && dlclose(library) == 0);
    }
}
