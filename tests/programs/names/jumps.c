/* Tail calls of every shape. Each function that main calls is called a different number of times.
 */
#define KEEP __attribute__((noinline, used))

void library_forward(int value);
void library_target(int value);

static volatile int sink;

KEEP void chain_end(int value)
{
    sink = value;
}

KEEP void chain_middle(int value)
{
    chain_end(value + sink);
}

KEEP void chain_start(int value)
{
    chain_middle(value * 3);
}

KEEP void odd_end(void)
{
    sink += 1;
}

KEEP void even_end(void)
{
    sink += 2;
}

KEEP void choose(int value)
{
    if (value & 1)
        odd_end();
    else
        even_end();
}

KEEP void joined(int value)
{
    sink -= value;
}

KEEP void left(int value)
{
    joined(value + 5);
}

KEEP void right(int value)
{
    joined(value * 7);
}

/* Two chains lead from here to joined. */
KEEP void diamond(int value)
{
    if (value & 1)
        left(value);
    else
        right(value);
}

KEEP void to_library(int value)
{
    library_forward(value + sink);
}

KEEP void pointed_at(void)
{
    sink ^= 9;
}

static void (*volatile pointer)(void) = pointed_at;

KEEP void through_pointer(void)
{
    pointer();
}

int main(void)
{
    for (volatile int i = 0; i < 10; i++)
        chain_start(i);
    for (volatile int i = 0; i < 21; i++)
        choose(i);
    for (volatile int i = 0; i < 30; i++)
        diamond(i);
    for (volatile int i = 0; i < 40; i++)
        to_library(i);
    for (volatile int i = 0; i < 50; i++)
        library_forward(i);
    for (volatile int i = 0; i < 60; i++)
        through_pointer();
    return 0;
}
