#include "engine/selection.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <set>

#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay::engine {
namespace {

constexpr std::uint64_t kMostStreamBits = std::uint64_t{1} << 62;

void check_ranges(const Settings& settings, std::uint64_t most_bits) {
  if (const std::uint64_t bits = settings.bits.value_or(1); bits < 1 || bits > most_bits) {
    fail("--bits is {}; give 1 to {}", with_commas(bits), with_commas(most_bits));
  }
  if (const std::uint64_t span = settings.span.value_or(1);
      span < 1 || (span > kMaxSpan && span != kWholeSpan)) {
    fail("--span is {}; give 1 to 2^62 bits, a size such as 1TiB, or all", with_commas(span));
  }
  if (const double seconds = settings.seconds.value_or(1); !(seconds > 0)) {
    fail("--seconds is {}; give a time above 0", seconds);
  }
  if (const Shard shard = settings.shard.value_or(Shard{});
      shard.index >= shard.count || shard.count > kMaxShards) {
    fail("--shard is {}/{}; give K/N, with K from 0 to N - 1 and N at most {}", shard.index,
         shard.count, with_commas(kMaxShards));
  }
  if (const std::uint64_t count = settings.sequences.value_or(1);
      count < 1 || (count > kMaxSequences && count != kAllSequences)) {
    fail("--sequences is {}; give 1 to {}, or all", with_commas(count), with_commas(kMaxSequences));
  }
  if (!(settings.alpha > 0 && settings.alpha < 1)) {
    fail("--alpha is {}; give a value between 0 and 1, such as 0.01", settings.alpha);
  }
  if (!(settings.false_alarm_rate >= 1e-9 && settings.false_alarm_rate <= 0.5)) {
    fail("--false-alarm-rate is {}; give 1e-9 to 0.5, such as 0.01", settings.false_alarm_rate);
  }
  if (settings.threads > kMaxThreads) {
    fail("--threads is {}; give at most {}", settings.threads, kMaxThreads);
  }
}

std::string describe_choices(const std::vector<ChosenBattery>& all) {
  std::vector<std::string> tests;
  std::vector<std::string> batteries;
  for (const ChosenBattery& one : all) {
    batteries.push_back(one.battery.id);
    for (const Choice& test : one.tests) {
      if (test.kind != nullptr) tests.push_back(test.name);
    }
  }
  return fmt::format("choose from {}, or all of {}; `bitassay list` has the rest",
                     fmt::join(tests, ", "), fmt::join(batteries, ", "));
}

std::vector<ChosenBattery> choose(const Settings& settings, std::vector<ChosenBattery> all) {
  std::set<std::string> unknown(settings.tests.begin(), settings.tests.end());
  const auto asked_for = [&](const std::string& wanted) {
    const auto is_it = [&](const std::string& name) { return boost::iequals(name, wanted); };
    std::erase_if(unknown, is_it);
    return std::ranges::any_of(settings.tests, is_it);
  };
  const std::vector<ChosenBattery> offered = all;
  std::set<std::string> whole;
  for (ChosenBattery& one : all) {
    const Battery& battery = one.battery;
    const bool is_whole = asked_for(battery.id) || (settings.tests.empty() && battery.by_default) ||
                          (settings.health && whole.contains(battery.accompanies));
    if (is_whole) whole.insert(battery.id);
    for (Choice& test : one.tests) {
      const bool by_key = asked_for(one.key_of(test));
      test.named = asked_for(battery.id + "/" + test.name) || by_key;
    }
    std::erase_if(one.tests, [&](const Choice& test) { return !is_whole && !test.named; });
  }
  if (!unknown.empty())
    fail("there is no test '{}'; {}", *unknown.begin(), describe_choices(offered));
  std::erase_if(all, [](const ChosenBattery& one) { return one.tests.empty(); });
  return all;
}

// A parameter, and where its value goes.
struct Slot {
  std::string name;
  std::string owner;
  std::uint64_t min = 0;
  std::uint64_t max = 0;
  std::function<void(std::uint64_t)> set;
};

std::vector<Slot> slots_of(std::vector<ChosenBattery>& batteries) {
  std::vector<Slot> slots;
  for (ChosenBattery& one : batteries) {
    for (Choice& test : one.tests) {
      if (test.kind == nullptr || !test.kind->parameter) continue;
      const Parameter& parameter = *test.kind->parameter;
      slots.push_back({test.name + "." + parameter.name, test.name, std::uint64_t(parameter.min),
                       std::uint64_t(parameter.max),
                       [&test](std::uint64_t value) { test.value = int(value); }});
    }
    const auto add = [&](const std::string& name, std::uint64_t min, std::uint64_t max) {
      slots.push_back({one.battery.id + "." + name, one.battery.id, min, max,
                       [&one, name](std::uint64_t value) { one.parameters[name] = value; }});
    };
    for (const Parameter& parameter : one.battery.parameters)
      add(parameter.name, parameter.min, parameter.max);
    if (one.is_tallied() || one.battery.takes_span) continue;
    add("bits", 1, std::uint64_t{1} << 62);
    add("sequences", 1, kMaxSequences);
  }
  return slots;
}

void set_parameters(const Settings& settings, std::vector<ChosenBattery>& chosen,
                    std::vector<ChosenBattery> all) {
  const std::vector<Slot> known = slots_of(all);
  const std::vector<Slot> open = slots_of(chosen);
  std::set<std::string> done;
  for (const auto& pair : settings.parameters) {
    const auto is_it = [&](const Slot& slot) { return boost::iequals(pair.first, slot.name); };
    const auto slot = std::ranges::find_if(known, is_it);
    if (slot == known.end()) {
      std::vector<std::string> names;
      std::ranges::transform(known, std::back_inserter(names), &Slot::name);
      fail("there is no parameter '{}'; the parameters are {}", pair.first, fmt::join(names, ", "));
    }
    if (pair.second < slot->min || pair.second > slot->max) {
      fail("{} is {}; give {} to {}", slot->name, with_commas(pair.second), slot->min,
           with_commas(slot->max));
    }
    if (!done.insert(slot->name).second) fail("{} is set twice; set it once", slot->name);
    const auto target = std::ranges::find_if(open, is_it);
    if (target == open.end()) {
      fail("{0} is set, but {1} is not among the tests; add {1} to --tests, or do not set it",
           slot->name, slot->owner);
    }
    target->set(pair.second);
  }
}

void refuse_span_options(const Settings& settings, const Battery& owner) {
  for (const auto& [option, is_given] : {std::pair{"span", settings.span.has_value()},
                                         {"seconds", settings.seconds.has_value()},
                                         {"keep-going", settings.keep_going},
                                         {"hash-all", settings.hash_all},
                                         {"resume", !settings.resume.empty()}}) {
    if (is_given) fail("--{} is for {}; add --tests {}", option, owner.title, owner.id);
  }
}

void check_combination(const Settings& settings, const std::vector<ChosenBattery>& chosen,
                       const std::vector<ChosenBattery>& all) {
  if (chosen.empty()) fail("the catalog has no test that runs by default; name some with --tests");
  const auto takes_span = [](const ChosenBattery& one) { return one.battery.takes_span; };
  const bool is_tallied = chosen.front().is_tallied();
  check_ranges(settings, is_tallied ? kMaxBits : kMostStreamBits);
  const auto on_span = std::ranges::find_if(chosen, takes_span);
  if (const auto offered = std::ranges::find_if(all, takes_span);
      on_span == chosen.end() && offered != all.end()) {
    refuse_span_options(settings, offered->battery);
  }
  if (settings.continues && settings.resume.empty())
    fail("--continues is for a resumed run; add --resume FILE, or leave it out");
  if (!settings.resume.empty() && (chosen.size() > 1 || !settings.save_bits.empty())) {
    fail(
        "--resume keeps the counts of one battery, and no bits; leave out the other batteries and "
        "--save-bits");
  }
  if (settings.shard && (!is_tallied || on_span != chosen.end())) {
    fail("there are no sequences in {} to share among shards; run it without --shard",
         (is_tallied ? *on_span : chosen.front()).battery.title);
  }
  if (!is_tallied && settings.rule == Rule::kNist) {
    fail("NIST's rule does not apply to {}; leave out --verdict nist",
         chosen.front().battery.title);
  }
}

}  // namespace

std::vector<ChosenBattery> all_batteries(const Catalog& catalog) {
  std::vector<ChosenBattery> all;
  for (const Battery& battery : catalog.batteries) {
    ChosenBattery& one = all.emplace_back(ChosenBattery{battery});
    for (const TestSummary& test : battery.own_tests) one.tests.push_back({test.name});
  }
  for (const TestKind& kind : catalog.tests) {
    auto owner = std::ranges::find(all, kind.battery,
                                   [](const ChosenBattery& one) { return one.battery.id; });
    if (owner == all.end()) {
      owner = all.insert(owner, {{.id = kind.battery, .title = kind.battery, .by_default = true}});
    }
    owner->tests.push_back({kind.name, &kind});
  }
  std::ranges::stable_partition(all, &ChosenBattery::is_tallied);
  return all;
}

std::vector<ChosenBattery> select_tests(const Settings& settings, const Catalog& catalog) {
  std::vector<ChosenBattery> all = all_batteries(catalog);
  std::vector<ChosenBattery> chosen = choose(settings, all);
  check_combination(settings, chosen, all);
  if (!settings.parameters.empty()) set_parameters(settings, chosen, std::move(all));
  return chosen;
}

std::vector<Choice> tallied_tests(const std::vector<ChosenBattery>& chosen) {
  std::vector<Choice> tests;
  for (const ChosenBattery& one : chosen) {
    if (one.is_tallied()) tests.insert(tests.end(), one.tests.begin(), one.tests.end());
  }
  return tests;
}

}  // namespace bitassay::engine
