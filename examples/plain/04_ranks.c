// Ranks share a crystal of rock salt. Each gives its own atoms, and all get the whole energy.

#include <lorentz/lorentz.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

constexpr int side = 8;
constexpr int ions = side * side * side;

static void check(lorentz_status status) {
  if (status == LORENTZ_OK) return;
  fprintf(stderr, "%s\n", lorentz_last_error());
  MPI_Abort(MPI_COMM_WORLD, status);
}

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  static double positions[ions][3], charges[ions];
  size_t count = 0;
  for (int i = rank; i < ions; i += size, ++count) {
    const int place[3] = {i % side, i / side % side, i / side / side};
    for (int axis = 0; axis < 3; ++axis) positions[count][axis] = place[axis];
    charges[count] = (place[0] + place[1] + place[2]) % 2 == 0 ? 1 : -1;
  }

  const lorentz_ranks ranks = {.communicator = MPI_Comm_c2f(MPI_COMM_WORLD)};
  const lorentz_unit_cell cell = {.edges = {{side, 0, 0}, {0, side, 0}, {0, 0, side}}};
  const lorentz_ewald_options options = {.real_space = 1, .cutoff = 3, .tolerance = 1e-7, .coulomb_constant = 1};
  lorentz_context* context = nullptr;
  lorentz_queue* queue = nullptr;
  lorentz_ewald* plan = nullptr;
  check(lorentz_context_create(nullptr, &context));
  check(lorentz_queue_create(context, nullptr, &queue));
  check(lorentz_ewald_create(queue, &ranks, &cell, &options, &plan));

  // One rank's mistake is an error on all, and none is left waiting.
  lorentz_atoms atoms = {.count = count, .positions = positions, .charges = rank == 0 ? nullptr : charges};
  const bool refused = lorentz_ewald_run(plan, &atoms, nullptr) == LORENTZ_BAD_INPUT;

  lorentz_energies energies;
  atoms.charges = charges;
  check(lorentz_ewald_run(plan, &atoms, &energies));
  const double madelung = -2 * energies.total / ions;
  if (rank == 0) printf("Madelung constant %.6f on %d ranks\n", madelung, size);

  lorentz_ewald_destroy(plan);
  lorentz_queue_destroy(queue);
  lorentz_context_destroy(context);
  MPI_Finalize();
  return refused && fabs(madelung - 1.7475645946) < 1e-5 ? 0 : 1;
}
