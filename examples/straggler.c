/* MPI ranks smooth their parts of a grid, and agree on the error after each sweep.
 *
 * Lesson: the ranks that wait spin inside MPI, so all are busy to the end and the summed profile
 * blames the MPI library. `gprof-report --ranks` shows the cause: rank 2 was given four times the
 * rows of any other.
 *
 * $ mpirun -n 4 ./straggler
 * $ gprof-report --ranks --top=8
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { SWEEPS = 20, ROWS = 100, COLUMNS = 8000, CROWDED_RANK = 2, CROWDING = 4 };

static double grid[CROWDING * ROWS][COLUMNS];

/* Returns how much it changed. */
__attribute__((noinline)) static double relax_row(double *row)
{
    double change = 0;
    row[0] = 1;
    for (int i = 1; i + 1 < COLUMNS; i++) {
        const double smooth = (row[i - 1] + row[i + 1] + 1) / 3;
        change += fabs(smooth - row[i]);
        row[i] = smooth;
    }
    return change;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int rows = rank == CROWDED_RANK ? CROWDING * ROWS : ROWS;
    double error = 0;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        double change = 0;
        for (int row = 0; row < rows; row++)
            change += relax_row(grid[row]);
        MPI_Allreduce(&change, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("error after %d sweeps: %g\n", SWEEPS, error);
    MPI_Finalize();
    return 0;
}
