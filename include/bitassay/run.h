#pragma once

#include "bitassay/catalog.h"
#include "bitassay/result.h"
#include "bitassay/settings.h"
#include "bitassay/source.h"

namespace bitassay {

const char* version();

// Throws at the mistakes in the settings that can be seen without any input. run() does this too.
void check_settings(const Settings& settings, const Catalog& catalog = Catalog::built_in());

// Whether any of the chosen tests is tallied over sequences, as those of SP 800-22 are.
bool tests_sequences(const Settings& settings, const Catalog& catalog = Catalog::built_in());

// Runs the tests on the source. Throws Error if it cannot judge.
Result run(Source& source, const Settings& settings = {},
           const Catalog& catalog = Catalog::built_in());

// If the result is a learned generator's, tests its input too, on fewer bits, and keeps
// that as `result.control`. Of `settings` it uses the threads and `on_progress`. `model` says how a
// model was fed that the catalog did not open.
void add_control(Result& result, const Settings& settings = {},
                 const Catalog& catalog = Catalog::built_in(),
                 const std::optional<SourceSpec>& model = std::nullopt);

// The result of the whole run, from those of all its shards in any order. Throws if one is missing,
// doubled or of another run.
Result merge(std::vector<Result> shards);

}  // namespace bitassay
