#pragma once

#include <set>
#include <string>

#include "bitassay/catalog.h"
#include "json.h"

// Where the input of a saved result is now. The file may come from anyone, so nothing here runs a
// command or loads a plugin because the file names it.
namespace bitassay::audit {

using reports::Json;

struct Origin {
  SourceSpec spec;
  bool is_saved_bits = false;
};

// A relative path is looked for in the working folder, and then beside the result.
std::string find_recorded_file(const std::string& path, const std::string& result_path);

// From a result's member "source". Throws if that is not enough to read the bits again.
Origin recorded_origin(
    const Json& source, const std::string& result_path, const Catalog& catalog,
    std::string_view way_out = "give them with --source, or keep them next time with --save-bits");
// From --source, with the recorded options that it does not set itself.
Origin given_origin(SourceSpec spec, const Json& source, const std::set<std::string>& hashes);

// Whether options that were recorded for one source also suit the other.
bool take_same_options(const SourceSpec& recorded, const SourceSpec& given);

// Every hash that a run's saved bits could have, since they go as far as any battery read.
std::set<std::string> hashes_in(const Json& saved);

// Throws unless the user has loaded the run's plugins, in the same order.
void check_plugins(const Json& saved, const Catalog& catalog);

}  // namespace bitassay::audit
