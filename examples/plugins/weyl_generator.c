/* A generator plugin: a Weyl sequence through a multiply-xorshift mixer. Build and use it with
 *   cc -O2 -shared -fPIC -I include examples/plugins/weyl_generator.c -o weyl.so
 *   bitassay run --plugin weyl.so weyl:seed=7
 * With arg=unmixed it gives the plain sequence, which fails. */

#include <bitassay/plugin.h>
#include <stdlib.h>
#include <string.h>

struct weyl {
  uint64_t counter;
  int rounds;
};

static const char* weyl_open(uint64_t seed, const char* argument, void** state) {
  const int unmixed = strcmp(argument, "unmixed") == 0;
  if (!unmixed && argument[0] != '\0') return "arg is unmixed, or nothing";
  struct weyl* weyl = malloc(sizeof *weyl);
  if (weyl == NULL) return "out of memory";
  *weyl = (struct weyl){.counter = seed, .rounds = unmixed ? 0 : 3};
  *state = weyl;
  return NULL;
}

static const char* weyl_fill(void* state, uint64_t* values, size_t count) {
  struct weyl* weyl = state;
  for (size_t i = 0; i < count; ++i) {
    uint64_t word = weyl->counter += UINT64_C(0x9E3779B97F4A7C15);
    for (int round = 0; round < weyl->rounds; ++round) {
      word = (word ^ word >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    }
    values[i] = word >> 32;
  }
  return NULL;
}

const struct bitassay_plugin* bitassay_plugin_entry(void) {
  static const struct bitassay_generator kGenerator = {.name = "weyl",
                                                       .summary = "a mixed Weyl sequence",
                                                       .width = 32,
                                                       .open = weyl_open,
                                                       .fill = weyl_fill,
                                                       .close = free};
  static const struct bitassay_plugin kPlugin = {
      .abi = BITASSAY_PLUGIN_ABI, .generator_count = 1, .generators = &kGenerator};
  return &kPlugin;
}
