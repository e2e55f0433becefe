/* Makes its own code writable, and writes to it after its calls have become hot. madvise is
 * refused, since kernels before 5.14 have no advice that tells whether a page is writable. */
#include <stdint.h>
#include <sys/mman.h>

#include "cases/check.h"
#include "cases/forbid.h"
#include "cases/spin.h"

extern char __executable_start[], etext[];

KEEP void leaf(void)
{
    NO_TAIL_CALL();
}

int main(void)
{
    CHECK(mprotect(__executable_start, (uintptr_t)etext - (uintptr_t)__executable_start,
                   PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    forbid(SYS_madvise);
    for (int i = 0; i < 20000; i++)
        leaf();
    for (volatile char *byte = __executable_start; byte < etext; byte++)
        *byte = *byte;
}
