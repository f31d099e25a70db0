#include "cli/request/stream_settings.h"

#include <algorithm>

#include "cli/request/interpret.h"
#include "core/base/fail.h"
#include "core/settings/seeds.h"

namespace bitassay::request {

namespace {

std::vector<Setting> make_stream_options() {
  std::vector<Setting> rows{
      {"seeds", "A:B",
       "The seeds to test, such as 1:1000 (the default) or 3,5,8; for an array, the seed of each "
       "row",
       nullptr},
      {"seed-bits", "N",
       "Also try seeds with each of their N lowest bits flipped. Default: only the seeds given",
       nullptr}};
  const auto offer = [&](std::string_view name) -> Setting& {
    return rows.emplace_back(*std::ranges::find(settings_table(), name, &Setting::name));
  };
  offer("span").help =
      "How much to read of all the streams together, such as 1GiB. Default: 64MiB, or all that "
      "they hold if that is less";
  offer("tests").help =
      "The tests to run on the streams interleaved. Default: the extended battery";
  for (const char* name : {"seconds", "keep-going", "set", "false-alarm-rate", "show-command",
                           "note", "title", "threads"})
    offer(name);
  return rows;
}

}  // namespace

std::span<const Setting> stream_options() {
  static const std::vector<Setting> kOptions = make_stream_options();
  return kOptions;
}

std::vector<std::uint64_t> seeds_of_streams(const Arguments& arguments) {
  const auto text = arguments.value("seeds");
  if (!text) return {};
  if (text->empty()) fail("--seeds is empty; give some, as 1:1000");
  return parse_seeds(*text, kMaxStreams);
}

StreamOptions stream_options_from(const Arguments& arguments) {
  return {.seed_bits = count_from(arguments, "seed-bits").value_or(0)};
}

}  // namespace bitassay::request
