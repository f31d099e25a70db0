#include "engine/run.h"

#include <algorithm>
#include <filesystem>

#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/bits/words.h"
#include "core/kernels/share_out.h"
#include "core/stats/verdict.h"
#include "engine/machine.h"
#include "engine/pipeline.h"
#include "engine/selection.h"
#include "engine/sequences.h"

namespace bitassay::engine {
namespace {

// Below this, waking another thread takes longer than the work.
constexpr std::uint64_t kBitsForOneThread = 1 << 16;

BatteryResult blank_for(const ChosenBattery& chosen, bool beside_sequences) {
  const Battery& battery = chosen.battery;
  BatteryResult result{.id = battery.id,
                       .title = battery.title,
                       .decision = battery.decision,
                       .is_tallied = chosen.is_tallied(),
                       .takes_span = battery.takes_span,
                       .share = beside_sequences ? battery.share : 0,
                       .reads_values = battery.reads_values};
  for (const Choice& test : chosen.tests) result.tests.push_back(chosen.key_of(test));
  return result;
}

int value_of(const Parameter& parameter, const ChosenBattery& chosen) {
  const auto given = chosen.parameters.find(parameter.name);
  return given == chosen.parameters.end() ? parameter.preset : int(given->second);
}

Assignment assign(const ChosenBattery& chosen, Source& source, const Settings& settings,
                  bool beside_sequences, const std::vector<ChosenBattery>& all) {
  const auto& given = chosen.parameters;
  Assignment job{
      source, settings, {}, beside_sequences, {}, {}, {}, all.size() > 1, given.contains("bits")};
  for (const ChosenBattery& one : all) job.batteries.push_back(one.battery.id);
  if (job.has_own_bits) job.settings.bits = given.at("bits");
  if (given.contains("sequences")) job.settings.sequences = given.at("sequences");
  if (job.has_own_bits && !given.contains("sequences")) {
    job.extent = {given.at("bits"), given.at("bits")};
  } else if (!chosen.battery.takes_span) {
    job.extent = usual_extent(job.settings, source.info);
  }
  for (const Choice& test : chosen.tests) {
    job.tests.push_back(test.name);
    if (test.kind != nullptr) job.kinds.push_back(test.kind);
    if (test.value) job.parameters[test.name] = *test.value;
  }
  for (const Parameter& parameter : chosen.battery.parameters)
    job.parameters[parameter.name] = value_of(parameter, chosen);
  return job;
}

class Pass {
 public:
  Pass(Source& source, const Settings& settings, const std::vector<ChosenBattery>& chosen)
      : source_(source), settings_(settings), reader_(source) {
    result_.settings = settings;
    result_.settings.on_progress = nullptr;
    result_.settings.should_stop = nullptr;
    result_.time = utc_now();
    result_.platform = describe_platform();
    const std::vector<Choice> tallied = tallied_tests(chosen);
    // The last shard reads all of the input anyway, so it runs what cannot be shared out.
    const bool reads_all = !settings.shard || settings.shard->index + 1 == settings.shard->count;
    for (const ChosenBattery& one : chosen) {
      result_.batteries.push_back(blank_for(one, !tallied.empty()));
      for (const Parameter& parameter : one.battery.parameters)
        parameters_[one.battery.id + "." + parameter.name] = value_of(parameter, one);
      if (one.is_tallied() || !reads_all) continue;
      streams_.emplace_back(
          result_.batteries.size() - 1,
          one.battery.start(assign(one, source, settings, !tallied.empty(), chosen)));
    }
    if (reads_all) check_for_folder();
    // Sizing the sequences may read, so it comes after the batteries have seen the source.
    if (has_only_values_to_test()) {
      keep_batteries_of_values();
    } else if (!tallied.empty()) {
      sequences_.emplace(settings, choose_sizes(settings, source.info, reader_), tallied,
                         source.info.name);
    }
    connect();
  }

  Result run() {
    if (source_.info.size) check_enough(consumers_, source_.info, *source_.info.size);
    const int threads = choose_threads();
    if (sequences_) sequences_->hire(threads);
    with_threads(threads, [&] {
      if (!settings_.resume.empty()) resume(consumers_.front());
      length_ = feed_all(reader_, consumers_, recorders_, source_.info, settings_);
      result_.source = source_.info;
      if (length_) result_.source.size = length_;
      result_.source.notes.append_range(remarks_);
      result_.files = source_.files();
      judge_all();
    });
    result_.parameters.merge(parameters_);
    account_for_bits();
    conclude(result_);
    tested_->record.finish();
    result_.picture = tested_->record.picture();
    return std::move(result_);
  }

 private:
  // A folder may as well hold many devices, or reports. So only a battery that cuts all of the
  // input into samples takes one, and that checks each file's length.
  void check_for_folder() const {
    const std::optional<SourceSpec>& spec = source_.info.spec;
    const auto cuts_samples = [](const auto& stream) {
      const Feed feed = stream.second->feed();
      return feed.unit_bits > 0 && feed.first_bit == 0;
    };
    if (!spec || source_.info.parts.empty() || std::ranges::any_of(streams_, cuts_samples)) return;
    for (const std::string& path : spec->paths) {
      if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
        fail("{0} is a folder; name files in it, as {0}/*.bin", path);
    }
  }

  // By default, the batteries of bits join one of values only if those give enough.
  bool has_only_values_to_test() {
    return settings_.tests.empty() && !settings_.shard &&
           source_.info.supply != Supply::kGenerator &&
           std::ranges::any_of(result_.batteries, &BatteryResult::reads_values) &&
           reader_.length_within(kShortestCalibrated).value_or(kWholeInput) < kShortestCalibrated;
  }

  void keep_batteries_of_values() {
    std::erase_if(streams_, [&](const auto& stream) {
      return !result_.batteries[stream.first].reads_values;
    });
    std::erase_if(result_.batteries, std::not_fn(&BatteryResult::reads_values));
    for (std::size_t i = 0; i < streams_.size(); ++i) streams_[i].first = i;
    source_.info.notes.push_back(
        fmt::format("The values give fewer than {} bits, so no test of bits ran.",
                    with_commas(kShortestCalibrated)));
  }

  void connect() {
    const std::uint64_t first = sequences_ ? sequences_->feed().first_bit : 0;
    recorders_.push_back(&tested_.emplace(settings_.save_bits, first));
    if (first > 0 && !streams_.empty()) recorders_.push_back(&from_start_.emplace("", 0));
    if (sequences_) consumers_.push_back({&*sequences_, recorders_.front()});
    for (const auto& [place, test] : streams_) {
      consumers_.push_back({.test = test.get(),
                            .recorder = recorders_.back(),
                            .may_be_stopped = result_.batteries[place].takes_span});
    }
    if (!settings_.hash_all && settings_.save_bits.empty()) limit_hash();
    const bool hashes_all =
        hash_limit_ == kWholeInput || std::ranges::none_of(consumers_, &Consumer::may_be_stopped);
    if (first == 0 && hashes_all && settings_.resume.empty())
      tested_->file = reader_.take_over_hash();
  }

  // Hashing cannot be shared among cores, and would be half the work of a long span.
  void limit_hash() {
    std::uint64_t bits = kDefaultSpan;
    for (const Consumer& consumer : consumers_) {
      if (!consumer.may_be_stopped) bits = std::max(bits, consumer.test->feed().extent.most);
    }
    if (bits == kWholeInput) return;
    hash_limit_ = round_up(bits, 8);
    tested_->record.limit_hash(hash_limit_ / 8);
  }

  void resume(Consumer& consumer) {
    BitRecord& record = consumer.recorder->record;
    consumer.saved = &saved_.emplace(settings_, source_.info, *consumer.test, record);
    consumer.end = consumer.recorder->next = saved_->restore(reader_, remarks_);
    consumer.sha256 = record.hash_so_far();
  }

  [[nodiscard]] int choose_threads() const {
    std::uint64_t per_thread = 1;
    std::uint64_t held = 0;
    std::uint64_t bits = 0;
    std::uint64_t blocks = 0;
    for (const Consumer& consumer : consumers_) {
      const Feed feed = consumer.test->feed();
      per_thread = std::max(per_thread, feed.memory_per_thread);
      held += feed.memory_held;
      const std::uint64_t size =
          std::min(feed.extent.most, source_.info.size.value_or(kWholeInput));
      bits = std::max(bits, size);
      if (feed.is_serial) continue;
      // A long block, or a span that is held, is itself shared among the threads.
      const bool is_shared =
          feed.block_bits >= kernels::kLongSequence || feed.memory_held >= size / 8;
      blocks += is_shared ? kMaxThreads
                          : std::min<std::uint64_t>(divide_up(size, feed.block_bits), kMaxThreads);
    }
    if (held > 0) require_memory(held + per_thread, "raise its limit");
    const int threads = affordable_threads(settings_.threads, per_thread, held);
    return bits <= kBitsForOneThread ? 1 : int(std::clamp<std::uint64_t>(blocks, 1, threads));
  }

  void judge_all() {
    for (BatteryResult& battery : result_.batteries) {
      if (!battery.is_tallied) continue;
      if (&battery == &result_.batteries.front()) sequences_->judge(battery, result_);
      std::tie(battery.bits, battery.sequences) = std::pair(result_.bits, result_.sequences);
    }
    auto consumer = consumers_.end() - std::ssize(streams_);
    for (const auto& [place, test] : streams_) {
      BatteryResult& battery = result_.batteries[place];
      battery.bits = consumer->end;
      battery.sequences = 1;
      // Running out of `seconds` is the end that was asked for.
      if (consumer->was_stopped && settings_.should_stop && settings_.should_stop()) {
        result_.source.notes.push_back(fmt::format("The run was interrupted, so {} read only {}.",
                                                   battery.title,
                                                   count_of(battery.bits / 8, "byte")));
      }
      battery.sha256 = consumer++->sha256;
      test->judge(battery, result_);
      if (battery.takes_span) result_.span = battery.bits;
    }
  }

  // The bits tested are the most that any battery read, apart from one that may read on.
  void account_for_bits() {
    const Consumer* longest = &consumers_.front();
    auto consumer = consumers_.end() - std::ssize(streams_);
    for (const auto& [place, test] : streams_) {
      if (!settings_.shard && !result_.batteries[place].may_read_on() &&
          consumer->end > longest->end)
        longest = &*consumer;
      ++consumer;
    }
    result_.sha256 = longest->sha256;
    if (longest->end > hash_limit_) result_.hashed_bits = hash_limit_;
    const std::uint64_t end =
        result_.shard ? result_.shard->sequences_in_all * result_.bits : longest->end;
    if (length_) result_.bits_left_over = *length_ - end;
    const BatteryResult& first = result_.batteries.front();
    std::tie(result_.bits, result_.sequences) = std::pair(first.bits, first.sequences);
  }

  Source& source_;
  const Settings& settings_;
  Reader reader_;
  Result result_;
  std::map<std::string, int> parameters_;  // The batteries' own, which every shard records.
  std::optional<Sequences> sequences_;
  std::vector<std::pair<std::size_t, std::unique_ptr<StreamTest>>> streams_;  // By their results.
  std::optional<Recorder> tested_;
  std::optional<Recorder> from_start_;  // For a shard's streams.
  std::optional<SavedRun> saved_;
  std::vector<std::string> remarks_;  // On how the input was resumed.
  std::vector<Recorder*> recorders_;
  std::vector<Consumer> consumers_;
  std::optional<std::uint64_t> length_;
  std::uint64_t hash_limit_ = kWholeInput;
};

}  // namespace

Result run(Source& source, const Settings& settings, const Catalog& catalog) {
  if (!settings.save_bits.empty() && !settings.force &&
      OutputFile::would_replace(settings.save_bits))
    fail("'{}' is there already; choose another path for the bits, or set force",
         settings.save_bits);
  std::vector<ChosenBattery> chosen = select_tests(settings, catalog);
  // NIST's rule is about the bits alone.
  const bool has_use_for_values = source.law() != nullptr && settings.rule != Rule::kNist;
  if (settings.tests.empty() && !has_use_for_values && chosen.size() > 1)
    std::erase_if(chosen, [](const ChosenBattery& one) { return one.battery.reads_values; });
  return Pass(source, settings, chosen).run();
}

void conclude(Result& result) {
  stats::judge(result);
  if (result.shard) return;
  const auto rows = result.sequence_rows();
  if (!rows.empty() &&
      std::ranges::all_of(rows, [](const Row& row) { return row.tally.total == 0; })) {
    fail(
        "{} applied to none of the sequences, so there is no verdict; give more or longer "
        "sequences, or add tests",
        rows.front().test);
  }
  if (rows.empty() && std::ranges::all_of(result.batteries, [](const BatteryResult& battery) {
        return battery.rows.empty();
      })) {
    const Skipped why = result.skipped.empty() ? Skipped{"each", "needs more"} : result.skipped[0];
    fail("no test runs on these {}: {} {}; give more bits", count_of(result.bits, "bit"), why.test,
         why.reason);
  }
}

}  // namespace bitassay::engine
