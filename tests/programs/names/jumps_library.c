/* The far end of the tail calls in jumps.c. */
static volatile int sink;

__attribute__((noinline)) void library_target(int value)
{
    sink = value;
}

void library_forward(int value)
{
    library_target(value + 1);
}
