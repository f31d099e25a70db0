#include "engine/sequences.h"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/stats/kept_values.h"

namespace bitassay::engine {
namespace {

constexpr std::uint64_t kBatchBits = 1 << 20;
constexpr std::uint64_t kMostInBatch = 256;

// Sequence by sequence.
struct KeptPValues : Counts {
  std::vector<std::optional<PValue>> values;
};

}  // namespace

Sequences::Sequences(const Settings& settings, const Sizes& sizes, std::span<const Choice> choices,
                     const std::string& source_name)
    : sizes_(sizes),
      plan_(settings, sizes.bits, choices),
      p_values_(plan_.blank().rows.size()),
      part_{0, settings.hashed_parts} {
  std::uint64_t first = 0;
  std::uint64_t end = sizes.most;
  if (const auto& shard = settings.shard) {
    if (!sizes.is_certain()) {
      fail(
          "the length of {} is not known beforehand, and shards need it; give --sequences a number",
          source_name);
    }
    if (shard->count > sizes.most) {
      fail("{} cannot make {} shards; give fewer shards or more --sequences",
           count_of(sizes.most, "sequence"), shard->count);
    }
    std::tie(first, end) = std::pair(shard->first_of(sizes.most), shard->end_of(sizes.most));
  }
  if (end != kAllSequences) check_p_value_limit(end - first);
  feed_ = {.extent = {bits_in_all(sizes.bits, sizes.fewest), bits_in_all(sizes.bits, end)},
           .block_bits =
               sizes.bits * std::clamp<std::uint64_t>(kBatchBits / sizes.bits, 1, kMostInBatch),
           .unit_bits = sizes.bits,
           .first_bit = first * sizes.bits,
           .memory_per_thread = plan_.memory_per_thread()};
}

std::unique_ptr<Counts> Sequences::count(const Block& block) const {
  Worker& worker = workers_[tbb::this_task_arena::current_thread_index()];
  auto kept = std::make_unique<KeptPValues>();
  for (std::uint64_t done = 0; done < block.size; done += sizes_.bits) {
    worker.bits.assign(block.bytes, block.start + done, sizes_.bits);
    worker.sequence.reset(worker.bits.view());
    plan_.run(worker.sequence, worker.outcomes);
    worker.totals.add(worker.outcomes, (block.offset + done) / sizes_.bits);
    if (plan_.blank().settings.keep_p_values)
      std::ranges::copy(worker.outcomes.rows, std::back_inserter(kept->values));
  }
  return kept;
}

bool Sequences::add(const Block& block, Counts* counts) {
  check_p_value_limit((block.offset + block.size - feed_.first_bit) / sizes_.bits);
  const auto& values = static_cast<const KeptPValues*>(counts)->values;
  for (std::size_t i = 0; i < values.size(); ++i)
    p_values_[i % p_values_.size()].push_back(values[i]);
  hash_parts(block);
  return true;
}

void Sequences::hash_parts(const Block& block) {
  const std::uint64_t block_end = block.offset + block.size;
  for (std::uint64_t next = block.offset; next < block_end && part_.index < part_.count;) {
    const std::uint64_t first = part_.first_of(sizes_.most);
    const std::uint64_t end = part_.end_of(sizes_.most);
    const std::uint64_t count = std::min(end * sizes_.bits, block_end) - next;
    if (!part_record_) part_record_.emplace();
    part_record_->add(block.bytes, block.start + next - block.offset, count);
    if ((next += count) < end * sizes_.bits) break;
    parts_.push_back({first, end - first, part_record_->finish()});
    part_record_.reset();
    ++part_.index;
  }
}

void Sequences::judge(BatteryResult& /*battery*/, Result& run) {
  const Result& blank = plan_.blank();
  std::tie(run.bits, run.parameters, run.rows, run.sums, run.skipped, run.notes) =
      std::tie(blank.bits, blank.parameters, blank.rows, blank.sums, blank.skipped, blank.notes);
  Totals all(plan_);
  for (const Worker& worker : workers_) all.merge(worker.totals);
  workers_.clear();
  all.store(run);
  for (std::size_t i = 0; i < p_values_.size(); ++i) run.rows[i].p_values = std::move(p_values_[i]);
  run.parts = std::move(parts_);
  if (blank.settings.shard) run.shard = {sizes_.most};
}

std::string Sequences::shortage(std::uint64_t available) const {
  const std::uint64_t whole = available / sizes_.bits;
  return fmt::format("but {} of {} would take {}; use {}", count_of(sizes_.fewest, "sequence"),
                     count_of(sizes_.bits, "bit"), with_commas(feed_.extent.least),
                     whole > 0
                         ? fmt::format("--sequences {} or a smaller --bits", whole)
                         : fmt::format("--bits {} or less",
                                       std::max<std::uint64_t>(1, available / sizes_.fewest)));
}

void Sequences::check_p_value_limit(std::uint64_t sequences) const {
  if (plan_.blank().settings.keep_p_values)
    stats::check_kept_values(sequences, p_values_.size(), "sequence");
}

}  // namespace bitassay::engine
