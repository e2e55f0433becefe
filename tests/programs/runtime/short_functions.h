/* Functions short enough for a stub to hold a whole path through them. */
long identity(long x);
long clamp(long x);
long early_return(long x);
long forward(long x);
long bit_count(long x);
long pick(long x);
long widen(long x);
long halve(long x);
