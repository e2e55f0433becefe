/* How much work a workload does: its first argument. With 0 it only starts and ends. */
#ifndef WORKLOADS_SIZE_H
#define WORKLOADS_SIZE_H

#include <stdlib.h>

#define WORK_SIZE(argc, argv) ((argc) > 1 ? strtol((argv)[1], NULL, 10) : 1)

#endif
