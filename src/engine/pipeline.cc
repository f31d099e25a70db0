#include "engine/pipeline.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ranges>

#include "core/base/fail.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"

namespace bitassay::engine {
namespace {

constexpr std::uint64_t kMostBitsToHashAfterFailing = std::uint64_t{64} << 23;

class Pipeline {
 public:
  Pipeline(std::span<Consumer> consumers, std::span<Recorder* const> recorders,
           const SourceInfo& info, const Settings& settings)
      : consumers_(consumers),
        recorders_(recorders),
        info_(info),
        settings_(settings),
        is_done_(consumers.size()),
        still_wanting_(consumers.size()) {
    std::uint64_t most = 0;
    for (const Consumer& consumer : consumers)
      most = std::max(most, consumer.test->feed().extent.most);
    if (most != kWholeInput) bits_to_read_ = most;
    if (info.supply == Supply::kFile) bits_to_read_ = info.size;
  }

  std::optional<std::uint64_t> run(Reader& reader) {
    for (const auto [i, consumer] : std::views::zip(std::views::iota(0Z), consumers_)) {
      Feed feed = consumer.test->feed();
      feed.first_bit += consumer.end;  // It has read that much before, if the run is resumed.
      reader.add(feed);
      reader.pause_at(i, looks_.emplace_back(consumer.test->next_look(consumer.end)));
    }
    if (consumers_.size() == 1 && consumers_[0].may_be_stopped)
      reader.cut_short_when([&] { return stop_if_asked(reader); });
    const int threads = tbb::this_task_arena::max_concurrency();
    std::vector<Chunk> ring(threads == 1 ? 1 : 3 * threads);
    do {
      feed_up_to_pause(reader, ring);
    } while (take_looks(reader));
    // Ctrl-C also ends a generator that feeds the pipe, so its end may come first.
    if (length_) stop_if_asked(reader);
    for (const Consumer& consumer : consumers_) save(consumer);
    finish_input(reader);
    return length_;
  }

 private:
  void feed_up_to_pause(Reader& reader, std::vector<Chunk>& ring) {
    // The last stage is in order, so a chunk's place in the ring is free when its turn comes again.
    std::size_t started = 0;
    const auto read = [&](tbb::flow_control& flow) {
      Chunk* chunk = &ring[started++ % ring.size()];
      if (has_read_) stop_if_asked(reader);
      for (const auto [i, consumer] : std::views::zip(std::views::iota(0Z), consumers_)) {
        if (consumer.was_stopped) reader.end(i);
      }
      if (still_wanting_ == 0 || !reader.next(*chunk)) flow.stop();
      has_read_ = true;
      return chunk;
    };
    const auto count_stage = [&](Chunk* chunk) { return count(*chunk), chunk; };
    const auto add_stage = [&](Chunk* chunk) { return add(*chunk), chunk; };
    const auto record_stage = [&](Chunk* chunk) { record(*chunk); };
    constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
    tbb::parallel_pipeline(
        ring.size(), tbb::make_filter<void, Chunk*>(kInOrder, read) &
                         tbb::make_filter<Chunk*, Chunk*>(tbb::filter_mode::parallel, count_stage) &
                         tbb::make_filter<Chunk*, Chunk*>(kInOrder, add_stage) &
                         tbb::make_filter<Chunk*, void>(kInOrder, record_stage));
  }

  // Returns whether the run is being stopped.
  bool stop_if_asked(const Reader& reader) {
    bool others_read = false;
    for (const auto [i, consumer] : std::views::zip(std::views::iota(0Z), consumers_))
      others_read |= !consumer.may_be_stopped && !reader.is_done(i) && !is_done_[i];
    for (const auto [i, consumer] : std::views::zip(std::views::iota(0Z), consumers_)) {
      if (!consumer.may_be_stopped || reader.is_done(i) || consumer.was_stopped) continue;
      consumer.was_stopped = clock_.seconds() >= settings_.seconds.value_or(HUGE_VAL) ||
                             (!others_read && settings_.should_stop && settings_.should_stop());
    }
    return std::ranges::any_of(consumers_, &Consumer::was_stopped);
  }

  // Returns whether any was due.
  bool take_looks(Reader& reader) {
    bool any = false;
    for (const auto [i, consumer] : std::views::zip(std::views::iota(0Z), consumers_)) {
      if (consumer.end != looks_[i]) continue;
      any = true;
      consumer.has_failed = !consumer.test->look(consumer.end);
      reader.pause_at(i, looks_[i] = consumer.test->next_look(consumer.end));
      if (consumer.has_failed) {
        reader.end(i);
      } else if (consumer.saved != nullptr) {
        consumer.saved->save_if_due(consumer.end);
      }
    }
    return any;
  }

  // Counts that end inside a block cannot be taken up again.
  static void save(const Consumer& consumer) {
    if (consumer.saved != nullptr && !consumer.has_failed && consumer.end > 0 &&
        consumer.end % consumer.test->feed().block_bits == 0)
      consumer.saved->save(consumer.end);
  }

  void finish_input(Reader& reader) {
    for (const Recorder* recorder : recorders_) {
      if (recorder->file != nullptr)
        recorder->file->resume_hash(recorder->record.hash_of_whole_bytes(), recorder->next / 8);
    }
    const std::uint64_t read = std::ranges::max(consumers_ | std::views::transform(&Consumer::end));
    const auto ended_early = [](const Consumer& one) { return one.has_failed || one.was_stopped; };
    const bool is_file = info_.supply == Supply::kFile;
    if (std::ranges::any_of(consumers_, &Consumer::was_stopped) ||
        (std::ranges::all_of(consumers_, ended_early) &&
         info_.size.value_or(kWholeInput) - read > kMostBitsToHashAfterFailing)) {
      length_ = is_file ? info_.size : std::nullopt;
    } else if (is_file) {
      length_ = reader.drain([&](std::uint64_t bits) { show_progress(bits); });
    }
    if (length_) check_enough(consumers_, info_, *length_);
  }

  void count(Chunk& chunk) const {
    const auto count_one = [&](std::size_t i) {
      Cut& cut = chunk.cuts[i];
      if (!is_done_[cut.feed]) cut.counts = consumers_[cut.feed].test->count(cut.block);
    };
    tbb::parallel_for(std::size_t{0}, chunk.cuts.size(), count_one, tbb::simple_partitioner());
  }

  // What was read ahead of a battery that has stopped is dropped, as if it had never been read.
  void add(Chunk& chunk) {
    if (chunk.ended && still_wanting_ > 0) length_ = chunk.bits_read;
    for (Cut& cut : chunk.cuts) {
      if (is_done_[cut.feed]) {
        cut.block.size = 0;
      } else if (!consumers_[cut.feed].test->add(cut.block, cut.counts.get()) || cut.is_last) {
        is_done_[cut.feed] = true;
        --still_wanting_;
      }
      cut.counts.reset();
    }
  }

  void record(const Chunk& chunk) {
    for (const Cut& cut : chunk.cuts) {
      if (cut.block.size == 0) continue;
      Consumer& consumer = consumers_[cut.feed];
      consumer.end = cut.block.offset + cut.block.size;
      for (Recorder* recorder : recorders_) {
        if (consumer.end <= recorder->next) continue;
        recorder->record.add(chunk.bytes, recorder->next - chunk.origin,
                             consumer.end - recorder->next);
        recorder->next = consumer.end;
      }
      consumer.sha256 = consumer.recorder->record.hash_so_far();
    }
    show_progress(chunk.bits_read);
  }

  void show_progress(std::uint64_t bits) const {
    if (settings_.on_progress)
      settings_.on_progress({std::min(bits, bits_to_read_.value_or(bits)), bits_to_read_});
  }

  std::span<Consumer> consumers_;
  std::span<Recorder* const> recorders_;
  const SourceInfo& info_;
  const Settings& settings_;
  std::vector<std::atomic<bool>> is_done_;
  std::atomic<std::size_t> still_wanting_;
  std::optional<std::uint64_t> bits_to_read_;
  std::optional<std::uint64_t> length_;
  std::vector<std::uint64_t> looks_;  // Where each consumer's next one is.
  Stopwatch clock_;
  bool has_read_ = false;
};

}  // namespace

std::optional<std::uint64_t> feed_all(Reader& reader, std::span<Consumer> consumers,
                                      std::span<Recorder* const> recorders, const SourceInfo& info,
                                      const Settings& settings) {
  return Pipeline(consumers, recorders, info, settings).run(reader);
}

void check_enough(std::span<const Consumer> consumers, const SourceInfo& info,
                  std::uint64_t available) {
  if (available == 0) fail("{} is empty: it holds no bits to test", info.name);
  for (const Consumer& consumer : consumers) {
    if (available >= consumer.test->feed().extent.least || consumer.has_failed ||
        consumer.was_stopped)
      continue;
    fail("{} is too short: it holds {}, {}", info.name, count_of(available, "bit"),
         consumer.test->shortage(available));
  }
}

}  // namespace bitassay::engine
