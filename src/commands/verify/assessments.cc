#include "commands/verify/assessments.h"

#include <algorithm>
#include <filesystem>

#include "bitassay/entropy.h"
#include "commands/verify/differences.h"
#include "commands/verify/origin.h"
#include "core/base/fail.h"
#include "engine/catalog/lineage.h"
#include "entropy_json.h"
#include "input/byte_stream.h"
#include "provenance_json.h"

namespace bitassay::audit {
namespace {

class EntropyVerifier {
 public:
  EntropyVerifier(const std::string& path, const VerifyOptions& options, const Catalog& catalog)
      : path_(path), options_(options), catalog_(catalog) {}

  Verification verify(const Json& saved) {
    const EntropyAssessment recorded = reports::assessment_from(saved);
    const auto& main = recorded.capture ? recorded.capture : recorded.restart_capture;
    found_.outcome.source = main ? main->source.name : "the conditioner's sizes";
    const bool is_edited = reports::is_edited(saved);
    if (is_edited) found_.add(kEdited);

    EntropySettings settings = recorded.settings;
    settings.threads = options_.threads;
    if (options_.on_progress) {
      settings.on_progress = [this](std::string_view, double share) {
        options_.on_progress({std::uint64_t(share * 1e6), 1'000'000});
      };
    }
    std::vector<SourceSpec> sources;
    if (recorded.capture) {
      sources.push_back(origin_of(*recorded.capture, options_.source));
      // A stream with no end was cut where it was.
      if (recorded.capture->source.supply != Supply::kFile)
        settings.count = recorded.capture->samples;
    }
    if (recorded.restart_capture)
      settings.restart =
          origin_of(*recorded.restart_capture, recorded.capture ? std::nullopt : options_.source);

    try {
      EntropyAssessment fresh = assess_entropy(sources, settings, catalog_).front();
      fresh.settings.count = recorded.settings.count;
      compare(saved, reports::assessment_json(fresh));
      if (const auto& read = fresh.capture ? fresh.capture : fresh.restart_capture)
        found_.outcome.source = read->source.name;
    } catch (const Error& error) {
      if (!is_edited && !has_changed_) throw;
      found_.add(fmt::format("it no longer runs: {}", error.what()));
    }
    return found_.outcome;
  }

 private:
  // As recorded_origin(), it never runs a command or loads a plugin because the file names it.
  SourceSpec origin_of(const CaptureInfo& info, const std::optional<SourceSpec>& given) {
    SourceSpec spec = info.source.spec.value_or(SourceSpec{});
    if (given) return in_place_of(info, *given);
    if (is_repeatable(spec, catalog_)) return spec;
    if (spec.kind != "file" || spec.paths.size() != 1 || info.source.supply != Supply::kFile) {
      fail(
          "the samples came from {}, which verify does not open or run just because a result file "
          "names it; give them with --source",
          info.source.name);
    }
    spec.paths[0] = find_recorded_file(spec.paths[0], path_);
    check_file(info, spec.paths[0]);
    return spec;
  }

  SourceSpec in_place_of(const CaptureInfo& info, SourceSpec given) {
    std::error_code ignored;
    const bool is_file = given.kind == "file" && given.paths.size() == 1 &&
                         std::filesystem::is_regular_file(given.paths[0], ignored);
    if (is_file && input::digest_file(given.paths[0]).sha256 == info.sha256) {
      given.options = {
          {"format", "u8"}, {"width", std::to_string(info.width)}, {"compression", "none"}};
      return given;
    }
    if (is_file) check_file(info, given.paths[0]);
    if (const auto& spec = info.source.spec; spec && take_same_options(*spec, given))
      given.options.insert(spec->options.begin(), spec->options.end());
    return given;
  }

  void check_file(const CaptureInfo& info, const std::string& path) {
    if (info.files.empty()) return;
    const std::string now = input::digest_file(path).sha256;
    if (now == info.files[0].sha256) return;
    has_changed_ = true;
    found_.add(fmt::format("sha256 of {}: the result says {}, but it is {}", path,
                           info.files[0].sha256, now));
  }

  // Every figure. Words may be put better in a later version, and files may move.
  static Json figures_of(Json json) {
    for (const char* key : {"version", "notes", "provenance"}) json.erase(key);
    for (const char* source : {"source", "restart_source"}) {
      for (const char* key : {"name", "read_as", "supply", "spec", "files"}) {
        if (json[source].is_object()) json[source].erase(key);
      }
    }
    return json.flatten();
  }

  void compare(const Json& saved_json, const Json& fresh_json) {
    const Json saved = figures_of(saved_json);
    const Json fresh = figures_of(fresh_json);
    for (const auto& [pointer, was] : saved.items()) {
      const Json now = fresh.value(pointer, Json());
      ++found_.outcome.compared;
      const bool are_reals =
          was.is_number() && now.is_number() && (was.is_number_float() || now.is_number_float());
      if (are_reals ? agree(was, now) : was == now) continue;
      std::string place = pointer.substr(1);
      std::ranges::replace(place, '/', '.');
      found_.add(fmt::format("{}: the result says {}, but it is {}", place,
                             was.dump().substr(0, 80), now.dump()));
    }
  }

  const std::string& path_;
  const VerifyOptions& options_;
  const Catalog& catalog_;
  Differences found_;
  bool has_changed_ = false;
};

}  // namespace

Verification verify_assessments(const Json& saved, const std::string& path,
                                const VerifyOptions& options, const Catalog& catalog) {
  const std::vector<const Json*> assessments = reports::assessments_in(saved);
  if (assessments.size() == 1)
    return EntropyVerifier(path, options, catalog).verify(*assessments[0]);
  Differences all;
  all.outcome.source = fmt::format("each of its {} sources", assessments.size());
  for (const Json* saved_one : assessments) {
    const Verification one = EntropyVerifier(path, options, catalog).verify(*saved_one);
    all.add_part(one, one.source + ": ");
  }
  return all.outcome;
}

}  // namespace bitassay::audit
