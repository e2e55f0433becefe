/* What a plugin gives its host. */
#ifndef FILTER_H
#define FILTER_H

/* Changes a square grey image in place. */
typedef void filter_function(unsigned char *pixels, int side);

filter_function filter_apply;

#endif
