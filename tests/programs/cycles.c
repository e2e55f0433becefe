/* Two cycles, direct recursion, a shared leaf, a local function and one that never runs.
 * Each function starts on a line of its own, for the tests of annotation. */
static volatile long sink;

void ping(int depth);
void red(int depth);

void leaf(int rounds)
{
    for (long i = 0; i < rounds * 1000000L; i++)
        sink++;
}

void blue(int depth)
{
    leaf(1);
    if (depth > 0)
        red(depth - 1);
}

void green(int depth)
{
    sink++;
    blue(depth);
}

void red(int depth)
{
    for (long i = 0; i < 2000000; i++)
        sink++;
    green(depth);
}

void pong(int depth)
{
    sink++;
    red(1);
    ping(depth);
}

void ping(int depth)
{
    leaf(2);
    if (depth > 0)
        pong(depth - 1);
}

void helper(void)
{
    sink++;
    leaf(4);
}

static void countdown(int depth)
{
    sink++;
    helper();
    if (depth > 0)
        countdown(depth - 1);
}

void unused(void)
{
    sink++;
    leaf(1);
}

int main(void)
{
    sink = 0;
    ping(3);
    countdown(4);
    green(2);
    return 0;
}
