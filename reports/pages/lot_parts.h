#pragma once

#include <memory>
#include <optional>

#include "pages/pages.h"
#include "survival.h"

// What the pages of a comparison say of it as a lot.
namespace bitassay::reports {

// A comparison's sources, whether they were judged together or each by its own verdict.
struct Roster {
  explicit Roster(const Comparison& whole);

  [[nodiscard]] const std::vector<LotMember>& members() const {
    return lot ? lot->members : apart_;
  }
  [[nodiscard]] const std::string& name(std::size_t i) const { return members()[i].source.name; }
  // By its own bits, or as one of a pair.
  [[nodiscard]] bool fails(std::size_t i) const;
  [[nodiscard]] bool has_pair_checks() const { return lot && lot->distances.pairs > 0; }

  const Comparison& comparison;
  const std::optional<Lot>& lot;
  std::vector<Standing> standings;
  std::vector<const PairFinding*> pair_of;  // The first that each source is in, or null.

 private:
  std::vector<LotMember> apart_;
};

std::string lot_headline(const Roster& roster);
std::string describe_pair(const Roster& roster, const PairFinding& pair);
// The pairs that fail, and those that are related on purpose.
List list_pairs(const Roster& roster);
// How the lot was judged, and the Hamming distances. Empty for results that were run apart.
Section lot_method(const Roster& roster);

// The sources by how much data they pass. All three give nothing if there is no such ranking.
Section survival_section(const Roster& roster);
void add_standings(std::vector<Suite>& suites, const Roster& roster);
void add_standings(Table& tidy, const Roster& roster);

// Both follow the lot's verdict, and have lines for the pairs that fail.
std::vector<Suite> lot_suites(const Roster& roster);
Table lot_tidy_rows(const Roster& roster);
// A line for that table, from some of its columns by name.
Cells tidy_line(const Table& tidy, const KeyValues& fields);

Section lot_provenance(const Lot& lot);

// For a comparison that ran its generators on several seeds.
void lay_out_by_seeds(Page& page, const std::shared_ptr<const Roster>& roster);
// The page for more sources than kMaxSideBySide.
std::vector<Section> lot_sections(const std::shared_ptr<const Roster>& roster, bool is_titled);

}  // namespace bitassay::reports
