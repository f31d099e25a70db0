/* The C interface for plugins: shared libraries that add generators and tests. docs/plugins.md. */
#ifndef BITASSAY_PLUGIN_H_
#define BITASSAY_PLUGIN_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BITASSAY_PLUGIN_ABI 1

/* A function that returns `const char*` returns NULL on success, or else a message that stays valid
 * until the plugin's next call on that thread. */

struct bitassay_generator {
  const char* name;
  const char* summary;
  uint32_t width;    /* Bits in a value: 1 to 64, or for floats 32 or 64. */
  uint32_t is_float; /* If not 0, values are IEEE 754 patterns. */
  /* `argument` is what the user gave as arg=..., or "". */
  const char* (*open)(uint64_t seed, const char* argument, void** state);
  /* Puts each value in the low bits of a word. One thread calls at a time. */
  const char* (*fill)(void* state, uint64_t* values, size_t count);
  void (*close)(void* state);
};

struct bitassay_test {
  const char* name;
  const char* summary;
  uint64_t min_bits; /* Shorter sequences skip the test. */
  uint32_t row_count;
  const char* const* row_labels; /* May be NULL. */
  /* Bit i is (words[i / 64] >> (63 - i % 64)) & 1, and the last word is padded with zeros. Sets a
   * p-value in [0, 1] for each row, or -1 where it does not apply. Many threads call at once. */
  const char* (*run)(const uint64_t* words, uint64_t bits, double* p_values);
};

struct bitassay_plugin {
  uint32_t abi; /* BITASSAY_PLUGIN_ABI. The first member in every version. */
  uint32_t generator_count;
  const struct bitassay_generator* generators;
  uint32_t test_count;
  const struct bitassay_test* tests;
};

/* The one function that a plugin exports. What it points to must last while the plugin is loaded.
 */
__attribute__((visibility("default"))) const struct bitassay_plugin* bitassay_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif /* BITASSAY_PLUGIN_H_ */
