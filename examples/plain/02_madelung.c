// The Madelung constant of caesium chloride, from C.
//   cc -std=c23 02_madelung.c $(pkg-config --cflags --libs lorentz) -lm

#include <lorentz/lorentz.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(lorentz_status status) {
  if (status == LORENTZ_OK) return;
  fprintf(stderr, "%s\n", lorentz_last_error());
  exit(status);
}

int main() {
  lorentz_context* context = nullptr;
  lorentz_context_info info;
  check(lorentz_context_create(nullptr, &context));
  check(lorentz_context_describe(context, &info));
  printf("On %s, because %s\n", info.name, info.reason);

  const lorentz_unit_cell cell = {.edges = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const lorentz_ewald_options options = {.real_space = 1, .cutoff = 1.5, .tolerance = 1e-8, .coulomb_constant = 1};
  lorentz_queue* queue = nullptr;
  lorentz_ewald* plan = nullptr;
  check(lorentz_queue_create(context, nullptr, &queue));
  check(lorentz_ewald_create(queue, nullptr, &cell, &options, &plan));

  const double positions[] = {0, 0, 0, 0.5, 0.5, 0.5};
  const double charges[] = {1, -1};
  lorentz_energies energies;
  check(lorentz_ewald_run(plan, &(lorentz_atoms){.count = 2, .positions = positions, .charges = charges}, &energies));
  const double madelung = -energies.total * sqrt(3) / 2;
  printf("Madelung constant %.7f\n", madelung);

  lorentz_ewald_destroy(plan);
  lorentz_queue_destroy(queue);
  lorentz_context_destroy(context);
  return fabs(madelung - 1.7626747731) < 1e-6 ? 0 : 1;
}
