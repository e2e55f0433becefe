/* Only a library is built with -pg, and its constructor runs before the launcher's library's.
 * build: cc -O2 -g -pg -fPIC -shared -DLIBRARY launched_library.c -o liblaunched.so
 * build: cc -O2 launched_library.c -o launched_library -L. -llaunched -Wl,-rpath,$ORIGIN
 * launch: yes
 * arc: early step 10000
 * arc: main step 10000
 */
#include "spin.h"

void step(void);

#ifdef LIBRARY
KEEP void step(void)
{
    NO_TAIL_CALL();
}

__attribute__((constructor)) static void early(void)
#else
int main(void)
#endif
{
    for (int i = 0; i < 10000; i++)
        step();
    puts("ok");
}
