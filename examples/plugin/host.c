/* A host that loads a plugin, uses it and closes it again.
 *
 * Lesson: the time is where gprof cannot see it. Nearly all of it goes to a library that is loaded
 * by dlopen and gone before the program ends. The call graph also shows that the 3 big images cost
 * more than the 300 thumbnails: a caller's time is measured, not shared out by call count. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "filter.h"

static filter_function *filter;

static unsigned process_image(int side)
{
    unsigned char *pixels = malloc((size_t)side * side);
    if (pixels == NULL)
        abort();
    for (int i = 0; i < side * side; i++)
        pixels[i] = (unsigned char)(i * 31);
    filter(pixels, side);
    unsigned centre = pixels[side * (side / 2) + side / 2];
    free(pixels);
    return centre;
}

static unsigned make_thumbnails(void)
{
    unsigned sum = 0;
    for (int i = 0; i < 300; i++)
        sum += process_image(128);
    return sum;
}

static unsigned make_posters(void)
{
    unsigned sum = 0;
    for (int i = 0; i < 3; i++)
        sum += process_image(2560);
    return sum;
}

int main(void)
{
    void *plugin = dlopen("./blur.so", RTLD_NOW);
    if (plugin == NULL || (filter = (filter_function *)dlsym(plugin, "filter_apply")) == NULL) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    printf("checksum %u\n", make_thumbnails() + make_posters());
    dlclose(plugin);
    return 0;
}
