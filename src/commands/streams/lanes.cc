#include "commands/streams/lanes.h"

#include <algorithm>
#include <mutex>

#include "core/base/fail.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/bits/batched_source.h"
#include "engine/in_turn.h"
#include "engine/machine.h"

namespace bitassay::streams {
namespace {

constexpr std::uint64_t kBitsInRound = std::uint64_t{1} << 31;
constexpr int kPlainPieceBits = 64;  // It holds any usual word whole.
constexpr std::size_t kCacheLine = 64;

}  // namespace

class Lanes::Interleaved final : public BatchedSource {
 public:
  Interleaved(Lanes& lanes, std::size_t count) : lanes_(lanes), count_(count) {
    info = {.name = lanes.info_.name,
            .read_as = lanes.info_.read_as,
            .supply = reads_on() ? Supply::kStream : Supply::kFile,
            .word_bits = lanes.info_.word_bits};
    if (!reads_on()) info.size = count * lanes.bits_each_;
  }

 private:
  [[nodiscard]] bool reads_on() const { return count_ == lanes_.open_.size(); }

  bool make_batch(BitWriter& writer) override {
    const WordForm piece{lanes_.piece_bits_};
    if (index_ == lanes_.bits_each_ / piece.width) {
      if (!reads_on() || !lanes_.refill()) return false;
      index_ = 0;
    }
    const std::uint64_t length = lanes_.bits_each_ / piece.width;
    const std::uint8_t* bytes = lanes_.bytes_.data();
    const std::size_t stride = lanes_.stride_;
    BitWriter local = writer;
    for (std::size_t room = kMaxBatchBits / piece.width; room > 0 && index_ < length;) {
      const std::uint64_t index = index_;
      const std::size_t end = std::min(count_, lane_ + room);
      for (std::size_t lane = lane_; lane < end; ++lane)
        local.put_wide(piece.at(bytes + lane * stride, index) >> (64 - piece.width), piece.width);
      room -= end - lane_;
      lane_ = end == count_ ? 0 : end;
      index_ += std::uint64_t(end == count_);
    }
    writer = local;
    return true;
  }

  Lanes& lanes_;
  std::size_t count_;
  std::size_t lane_ = 0;
  std::uint64_t index_ = 0;
};

Lanes::Lanes(const StreamFamily& family, const Amount& amount, const Settings& settings)
    : seeds_(family.seeds), noun_(family.has_row_numbers ? "row" : "seed") {
  std::vector<std::uint64_t> lengths(count());
  std::mutex mutex;
  Progress progress;
  const auto take = [&](std::size_t lane) {
    std::unique_ptr<Source> source;
    try {
      source = family.open(seeds_[lane]);
      if (lane == 0) {
        info_ = source->info;
        make_room(family, amount);
      } else if (source->info.word_bits != info_.word_bits) {
        fail("it is read as {}, and the first as {}; give --format, or --width",
             source->info.read_as, info_.read_as);
      }
      const std::uint64_t held = fill(lane, *source);
      lengths[lane] = held < bits_each_ ? held : std::max(held, source->info.size.value_or(0));
    } catch (const Error& error) {
      fail("{} {}: {}", noun_, seeds_[lane], error.what());
    }
    if (lane == 0) {
      info_ = source->info;
      if (info_.supply == Supply::kGenerator) files_ = source->files();
    }
    if (!open_.empty()) open_[lane] = std::move(source);
    const std::scoped_lock lock(mutex);
    progress.bits_done += bits_each_;
    progress.bits_in_all = count() * bits_each_;
    if (settings.on_progress) settings.on_progress(progress);
  };
  take(0);
  if (family.is_concurrent) {
    engine::for_each_in_turn(count() - 1, engine::affordable_threads(settings.threads, 1),
                             [&](std::size_t turn) { take(turn + 1); });
  } else {
    for (std::size_t lane = 1; lane < count(); ++lane) take(lane);
  }
  info_.name = family.name;
  if (family.files) files_ = family.files();
  settle_length(lengths);
}

void Lanes::make_room(const StreamFamily& family, const Amount& amount) {
  piece_bits_ = info_.word_bits == 0 ? kPlainPieceBits : info_.word_bits;
  const auto share_of = [&](std::uint64_t bits) {
    return round_up(divide_up(bits, count()), piece_bits_);
  };
  const bool can_stay_open = amount.may_read_on && count() <= family.most_open;
  if (amount.span == kWholeSpan && !can_stay_open && !info_.size) {
    fail("--span all needs every stream open at once, and {}; give a size, such as --span 1GiB",
         family.most_open > 1
             ? fmt::format("only {} of these can be", with_commas(family.most_open))
             : "these are read one at a time");
  }
  if (amount.bits_each) {
    bits_each_ = *amount.bits_each;
  } else if (can_stay_open && amount.span > kBitsInRound) {
    bits_each_ = round_up(share_of(kBitsInRound), 8 * std::uint64_t(piece_bits_));  // Whole bytes.
  } else {
    bits_each_ = share_of(std::min(amount.span, kMaxSpan));
  }
  if (info_.size && *info_.size <= bits_each_) {
    bits_each_ = *info_.size;
  } else if (can_stay_open && amount.span > count() * bits_each_) {
    open_.resize(count());
  }

  // With an odd number of cache lines between them, the lanes do not compete for one set.
  stride_ = divide_up(bits_each_, 8);
  if (stride_ > 4 * kCacheLine) stride_ = (divide_up(stride_, kCacheLine) | 1) * kCacheLine;
  engine::require_memory(count() * stride_, "lower --span");
  bytes_.resize(count() * stride_ + 16);
}

std::uint64_t Lanes::fill(std::size_t lane, Source& source) {
  const auto room = std::span(bytes_).subspan(lane * stride_, divide_up(bits_each_, 8));
  return std::min(bits_each_, source.read(room));
}

void Lanes::settle_length(std::span<const std::uint64_t> lengths) {
  const auto [shortest, longest] = std::ranges::minmax_element(lengths);
  const std::string who = fmt::format("{} {}", noun_, seeds_[shortest - lengths.begin()]);
  if (*shortest < std::uint64_t(piece_bits_))
    fail("{} gives only {}; each stream needs a word of {}", who, count_of(*shortest, "bit"),
         count_of(piece_bits_, "bit"));
  // Values with a range give a number of bits that differs by chance.
  if (*shortest <= bits_each_ && *shortest < *longest - *longest / 8) {
    info_.notes.push_back(fmt::format("All were cut to the length of {}, which ends after {}.", who,
                                      count_of(*shortest, "bit")));
  }
  if (*shortest < bits_each_) open_.clear();
  bits_each_ = std::min(bits_each_, *shortest) / piece_bits_ * piece_bits_;
  if (open_.empty() && *shortest >= bits_each_ + piece_bits_) {
    info_.notes.push_back(
        fmt::format("Of the {} in each, the first {} were read; --span all reads on.",
                    count_of(*shortest, "bit"), with_commas(bits_each_)));
  }
  for (std::size_t lane = 0; bits_each_ % 8 != 0 && lane < count(); ++lane)
    bytes_[lane * stride_ + bits_each_ / 8] &= high_bits(bits_each_ % 8) >> 56;
}

bool Lanes::refill() {
  std::uint64_t shortest = bits_each_;
  for (std::size_t lane = 0; lane < count(); ++lane)
    shortest = std::min(shortest, fill(lane, *open_[lane]));
  if (shortest < bits_each_) open_.clear();
  if (shortest < std::uint64_t(piece_bits_)) return false;
  bits_each_ = shortest / piece_bits_ * piece_bits_;
  return true;
}

std::string Lanes::sha256() const {
  Sha256 hash;
  for (std::size_t lane = 0; lane < count(); ++lane) hash.add(bytes(lane));
  return hash.finish();
}

std::unique_ptr<Source> Lanes::interleaved() {
  return std::make_unique<Interleaved>(*this, count());
}

std::unique_ptr<Source> Lanes::first_alone() { return std::make_unique<Interleaved>(*this, 1); }

}  // namespace bitassay::streams
