#include "bitassay/catalog.h"

#include "batteries/ais31/battery.h"
#include "batteries/ent/battery.h"
#include "batteries/extended/battery.h"
#include "batteries/fips140_2/battery.h"
#include "batteries/gmt_0005/battery.h"
#include "batteries/health/battery.h"
#include "batteries/outcomes/battery.h"
#include "batteries/sp800_22/battery.h"
#include "engine/catalog/lineage.h"
#include "generators.h"
#include "keystream.h"

namespace bitassay {

namespace {

std::vector<TestKind> with_extended_tests(std::vector<TestKind> tests) {
  tests.append_range(extended::tests());
  return tests;
}

}  // namespace

const Catalog& Catalog::built_in() {
  static const Catalog kBuiltIn{
      // In the order of NIST's report.
      .tests = with_extended_tests({
          sp800_22::frequency(),
          sp800_22::block_frequency(),
          sp800_22::cumulative_sums(),
          sp800_22::runs(),
          sp800_22::longest_run(),
          sp800_22::rank(),
          sp800_22::fft(),
          sp800_22::non_overlapping_template(),
          sp800_22::overlapping_template(),
          sp800_22::universal(),
          sp800_22::approximate_entropy(),
          sp800_22::random_excursions(),
          sp800_22::random_excursions_variant(),
          sp800_22::serial(),
          sp800_22::linear_complexity(),
      }),
      .generators =
          {
              generators::mt19937(),
              generators::mt19937_64(),
              generators::pcg32(),
              generators::pcg64(),
              generators::xoshiro256pp(),
              generators::xoroshiro128plus(),
              generators::xorshift128plus(),
              generators::splitmix64(),
              generators::chacha20(),
              generators::aes_ctr(),
              generators::os(),
              generators::wgan(open_base),
              generators::wgan_fold(open_base),
              generators::cosine(),
              generators::rns(open_base),
              generators::minstd(),
              generators::randu(),
              generators::drand48(),
              generators::lcg64(),
              generators::biased(),
              generators::correlated(),
          },
      .batteries = {
          {.id = "sp800-22", .title = "SP 800-22", .by_default = true},
          health::battery(),
          outcomes::battery(),
          extended::battery({generators::reference_stream, health::battery()}),
          gmt_0005::battery(),
          ais31::battery(),
          ais31::procedure_a(),
          ais31::procedure_b(),
          fips140_2::battery(),
          ent::battery(),
      }};
  return kBuiltIn;
}

}  // namespace bitassay
