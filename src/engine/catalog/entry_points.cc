// The library's public run(), and what goes with it. They are above the engine, since they default
// to the built-in catalog.
#include "bitassay/catalog.h"
#include "bitassay/run.h"
#include "engine/catalog/privacy.h"
#include "engine/run.h"
#include "engine/selection.h"

namespace bitassay {

const char* version() { return BITASSAY_VERSION; }

void check_settings(const Settings& settings, const Catalog& catalog) {
  engine::select_tests(settings, catalog);
}

bool tests_sequences(const Settings& settings, const Catalog& catalog) {
  return engine::select_tests(settings, catalog).front().is_tallied();
}

Result run(Source& source, const Settings& settings, const Catalog& catalog) {
  Result result = engine::run(source, settings, catalog);
  keep_secrets(result);
  result.version = version();
  result.plugins = catalog.plugins;
  return result;
}

}  // namespace bitassay
