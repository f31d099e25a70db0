/* A test plugin: do bits agree with those 64 and 128 places on as often as they should?
 *   cc -O2 -shared -fPIC -I include examples/plugins/lag_test.c -o lag.so -lm
 *   bitassay run --plugin lag.so capture.bin */

#include <bitassay/plugin.h>
#include <math.h>

static const char* lag_run(const uint64_t* words, uint64_t bits, double* p_values) {
  for (uint64_t lag = 1; lag <= 2; ++lag) {
    const uint64_t pairs = bits / 64 - lag;
    double excess = 0;
    for (uint64_t i = 0; i < pairs; ++i) {
      excess += 2 * __builtin_popcountll(words[i] ^ words[i + lag]) - 64;
    }
    p_values[lag - 1] = erfc(fabs(excess) / sqrt(2 * 64 * (double)pairs));
  }
  return NULL;
}

const struct bitassay_plugin* bitassay_plugin_entry(void) {
  static const char* const kLabels[] = {"64", "128"};
  /* Shorter sequences would make the p-values too coarse (docs/plugins.md). */
  static const struct bitassay_test kTest = {
      .name = "Lag",
      .summary = "agreement between bits a word or two apart",
      .min_bits = 10000,
      .row_count = 2,
      .row_labels = kLabels,
      .run = lag_run};
  static const struct bitassay_plugin kPlugin = {
      .abi = BITASSAY_PLUGIN_ABI, .test_count = 1, .tests = &kTest};
  return &kPlugin;
}
