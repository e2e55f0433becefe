/* Prints whether a hot call changed its code. With an argument it first forbids writable code. */
#include <string.h>
#include <sys/prctl.h>

#include "cases/check.h"
#include "cases/spin.h"

enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1, UNSUPPORTED = 77, COMPARED = 48 };

KEEP void leaf(void)
{
    NO_TAIL_CALL();
}

KEEP void pointed_at(void)
{
    NO_TAIL_CALL();
}

KEEP void call_directly(void)
{
    leaf();
    NO_TAIL_CALL();
}

static void (*volatile pointer)(void) = pointed_at;

int main(int count, char **arguments)
{
    if (count > 1 && prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0)
        return UNSUPPORTED;
    const void *volatile caller = (const void *)call_directly;
    char before[2][COMPARED];
    memcpy(before[0], caller, COMPARED);
    memcpy(before[1], (const void *)pointer, COMPARED);
    for (int i = 0; i < 100000; i++) {
        call_directly();
        pointer();
    }
    printf("%d %d\n", memcmp(before[0], caller, COMPARED) != 0,
           memcmp(before[1], (const void *)pointer, COMPARED) != 0);
    return arguments == NULL;
}
