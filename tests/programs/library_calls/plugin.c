/* Reaches its thread-local variable through __tls_get_addr, and calls whichever library defines
 * plain_next. */
#include "cases/spin.h"
#include "plain.h"

__thread int plugin_total;

KEEP static void plugin_step(void)
{
    const int step = plain_next(1);
    plugin_total += step;
}

int plugin_work(int calls)
{
    for (int i = 0; i < calls; i++)
        plugin_step();
    return 2 * calls;
}
