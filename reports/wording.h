#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "bitassay/result.h"
#include "bitassay/windows.h"

// The sentences that every report for people shares.
namespace bitassay::reports {

// By PairFinding::Kind: its name in a result file, and what the two sources do.
inline constexpr std::array kPairKinds{"identical", "complemented", "overlapping", "correlated"};
inline constexpr std::array kPairVerbs{"give identical output", "give complemented output",
                                       "overlap", "are correlated"};

// False if every battery gives only figures.
bool has_verdict(const Result& result);

// Starts with PASS or FAIL, if there is a verdict.
std::string headline(const Result& result);

// Each battery's own outcome, as "Passes SP 800-22 with 15 of 15; fails health." Empty for a run of
// one battery that has nothing to add to the headline.
std::string outcomes(const Result& result);

std::string windows_headline(const WindowSurvey& survey);

// What else a reader needs to weigh the verdict.
std::vector<std::string> caveats(const Result& result);

// A warning if the run passed on too few sequences to say much.
std::vector<std::string> size_caveat(const Result& result);

// How a model's input fared, and what that means for a model that has `passed`.
std::string describe_control(const Result& control, bool passed);

std::string describe_sizes(const Result& result);

std::string describe_score(const Result& result);

using Pairs = std::vector<std::pair<std::string, std::string>>;

// The symptom and evidence of the strongest finding in each of a few tests, and then how many more.
Pairs main_findings(const Verdict& verdict);

// What was tested, as headings and values.
std::string describe_hash(const Result& result);
Pairs provenance(const Result& result);

// For a shell. Empty if the catalog did not open the source.
std::string command_for(const Result& result);

std::string format_p(double p_value);
// "a, b, c and 4 more".
std::string few_of(std::span<const std::string> names);

// "Serial 2", "RandomExcursions x=-4".
std::string row_name(const std::string& test, const std::string& label);
// Where there is little room: "CuSums forward", "ExcursionsVariant".
std::string short_test_name(std::string name);

}  // namespace bitassay::reports
