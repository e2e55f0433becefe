#ifndef SHAPES_H
#define SHAPES_H

long total_area(int count);

#endif
