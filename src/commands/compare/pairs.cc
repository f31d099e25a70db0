#include "commands/compare/pairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include "bitassay/compare.h"
#include "commands/compare/correlations.h"
#include "commands/compare/relations.h"
#include "core/base/text.h"
#include "core/bits/words.h"

namespace bitassay::lots {
namespace {

static_assert(kMaxCompared < 1 << 14);

constexpr double kOverlapShare = 0.1;  // Of the pair checks' rate.
// Offsets are rounded to this, since an anchor's exact offset would reveal the bits there.
constexpr std::uint64_t kPlaceGrain = kShortestOverlap;

// Says whether a pair links two sources that earlier pairs have not linked already.
class Links {
 public:
  explicit Links(std::size_t sources) : sets_(sources) {}

  bool is_new(std::size_t first, std::size_t second) {
    if (sets_.find_set(first) == sets_.find_set(second)) return false;
    sets_.union_set(first, second);
    return true;
  }

 private:
  boost::disjoint_sets_with_storage<> sets_;
};

struct Overlap {
  std::int64_t shift;  // How much later it comes in the second source.
  bool is_complemented;
  std::uint64_t begin;  // Of the matches in the first source.
  std::uint64_t end;
  std::uint64_t matches = 0;

  [[nodiscard]] std::string describe() const {
    return fmt::format(
        "between bits {} and {} of the first, {} of 256 bits {}{} in the second, {}",
        with_commas(begin / kPlaceGrain * kPlaceGrain), with_commas(round_up(end, kPlaceGrain)),
        count_of(matches, "sample"), matches == 1 ? "recurs" : "recur",
        is_complemented ? " complemented" : "",
        shift == 0 ? "at the same place"
                   : count_of(std::abs(shift), "bit") + (shift > 0 ? " later" : " earlier"));
  }
};

PairFinding finding_of(const Correlation& found, const Lot& lot) {
  using Kind = PairFinding::Kind;
  PairFinding finding{found.first, found.second, Kind::kCorrelated, "", found.p_value};
  const std::string bits = count_of(found.bits, "bit");
  if (found.distance == 0) {
    finding.kind = Kind::kIdentical;
    finding.evidence = lot.members[found.first].sha256 == lot.members[found.second].sha256
                           ? "all the bits tested are the same"
                           : fmt::format("their first {} are the same", bits);
  } else if (found.distance == found.bits) {
    finding.kind = Kind::kComplemented;
    finding.evidence = fmt::format("each of their first {} differs", bits);
  } else {
    finding.evidence = fmt::format("{} of their first {} differ, a correlation of {:.2g}",
                                   with_commas(found.distance), bits, found.coefficient);
  }
  return finding;
}

}  // namespace

PairChecks::PairChecks(std::size_t sources) : starts_(sources) {
  samples_.reserve(sources * SketchSize(sources).anchors);
}

void PairChecks::add(std::size_t source, Sketch sketch) {
  starts_[source] = std::move(sketch.start);
  for (const Anchor& anchor : sketch.anchors) {
    samples_.push_back(
        {anchor.fingerprint, source, anchor.position, std::uint64_t(anchor.starts_with_one)});
  }
  searched_bits_ += double(sketch.searched_bits);
  sure_length_ = std::max(sure_length_, sketch.sure_length);
}

// Of the sources that share a fingerprint, each is set against the earliest of another family.
std::vector<PairFinding> PairChecks::find_overlaps(std::span<const std::size_t> families,
                                                   double p_value) {
  std::ranges::sort(samples_, {}, &Sample::key);
  Links links(starts_.size());
  std::map<std::pair<std::size_t, std::size_t>, Overlap> overlaps;
  const auto match = [&](const Sample& one, const Sample& other) {
    const auto [first, second] = std::ranges::minmax(one, other, {}, &Sample::key);
    const std::pair<std::size_t, std::size_t> pair{std::size_t{first.source},
                                                   std::size_t{second.source}};
    const std::uint64_t position = first.position;
    const std::int64_t shift = std::int64_t(second.position) - std::int64_t(position);
    if (links.is_new(pair.first, pair.second))
      overlaps[pair] = {shift, first.starts_with_one != second.starts_with_one, position, position};
    const auto found = overlaps.find(pair);
    if (found == overlaps.end() || found->second.shift != shift) return;
    Overlap& overlap = found->second;
    overlap.begin = std::min(overlap.begin, position);
    overlap.end = std::max(overlap.end, position + kAnchorBits);
    ++overlap.matches;
  };
  for (auto begin = samples_.begin(); begin != samples_.end();) {
    const std::span group(begin, std::find_if(begin, samples_.end(), [&](const Sample& sample) {
                            return sample.fingerprint != begin->fingerprint;
                          }));
    begin += std::ssize(group);
    const auto is_stranger = [&](const Sample& sample) {
      return families[sample.source] != families[group[0].source];
    };
    const auto stranger = std::ranges::find_if(group, is_stranger);
    if (stranger == group.end()) continue;
    for (const Sample& sample : group.subspan(1))
      match(sample, is_stranger(sample) ? group[0] : *stranger);
  }
  std::vector<PairFinding> findings;
  for (const auto& [pair, overlap] : overlaps) {
    findings.push_back(
        {pair.first, pair.second, PairFinding::Kind::kOverlapping, overlap.describe(), p_value});
  }
  return findings;
}

void PairChecks::conclude(Lot& lot, double level) {
  lot.relations = find_relations(lot.members);
  std::vector<std::size_t> families(starts_.size());
  std::iota(families.begin(), families.end(), 0);
  for (const Relation& relation : lot.relations) families[relation.second] = relation.first;

  std::vector<PairFinding> findings;
  for (const Correlation& found :
       find_correlations(starts_, families, (1 - kOverlapShare) * level, lot.distances))
    findings.push_back(finding_of(found, lot));
  // A union bound over every two places, whether or not they were sampled.
  const double p_value = std::ldexp(searched_bits_ * searched_bits_ / 2, -128);
  if (p_value <= kOverlapShare * level) {
    std::ranges::move(find_overlaps(families, p_value), std::back_inserter(findings));
    lot.sure_overlap = round_up(sure_length_, kPlaceGrain);
  }

  std::ranges::stable_sort(findings, {}, [](const PairFinding& finding) {
    return std::tie(finding.kind, finding.first, finding.second);
  });
  Links links(starts_.size());
  for (PairFinding& finding : findings) {
    if (links.is_new(finding.first, finding.second)) lot.pairs.push_back(std::move(finding));
  }
}

}  // namespace bitassay::lots
