#include "commands/sweep/order.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>

#include "commands/sweep/checkpoint_name.h"
#include "commands/sweep/listing.h"

namespace bitassay::history {
namespace {

struct Member {
  Place* place;
  std::string folder;  // Of its training run.
  CheckpointName name;
  // Of the entry in that folder alone: in b/final.bin, `final` says nothing about a/900.bin.
  CheckpointName entry;
};

using Members = std::vector<const Member*>;

// Nearest first, each with its slash, and last of all "".
std::vector<std::string> folders_above(const std::string& path) {
  std::vector<std::string> folders;
  for (std::size_t end = path.size(); end > 0; --end) {
    if (path[end - 1] == '/') folders.push_back(path.substr(0, end));
  }
  folders.emplace_back();
  return folders;
}

// A checkpoint belongs to the nearest folder above it that holds another.
std::vector<Member> members_of(std::span<const std::string> given, std::vector<Place>& places) {
  std::vector<std::string> paths;
  std::map<std::string, std::size_t> held;
  for (const std::string& path : given) {
    paths.push_back(std::filesystem::path(path).lexically_normal());
    for (const std::string& folder : folders_above(paths.back())) ++held[folder];
  }
  std::vector<Member> members;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::vector<std::string> folders = folders_above(paths[i]);
    const auto shared =
        std::ranges::find_if(folders, [&](const std::string& folder) { return held[folder] > 1; });
    const std::string& folder = shared == folders.end() ? folders[0] : *shared;
    const std::string_view inside = std::string_view(paths[i]).substr(folder.size());
    members.push_back({&places[i], folder, read_checkpoint_name(inside),
                       read_checkpoint_name(inside.substr(0, inside.find('/')))});
    places[i].iteration = members.back().name.iteration;
  }
  return members;
}

// Where the names differ before their counters, or the step falls, another series starts.
std::vector<Members> series_among(Members numbered) {
  std::ranges::stable_sort(numbered, {}, [](const Member* one) {
    return std::tie(one->name.series, one->name.counters);
  });
  std::vector<Members> all;
  const Member* previous = nullptr;
  for (const Member* one : numbered) {
    if (previous == nullptr || previous->name.series != one->name.series ||
        one->name.progress < previous->name.progress) {
      all.emplace_back();
    } else {
      one->place->rank =
          previous->place->rank + std::size_t(previous->name.counters != one->name.counters);
    }
    all.back().push_back(previous = one);
  }
  return all;
}

// It ends the only series, or the only one that it is named after, as gen_last is after gen_100.
void add_last(const Member& last, std::vector<Members>& all, std::size_t numbered) {
  const auto candidates = std::span(all).first(numbered);
  const auto is_ended = [&](const Members& series) {
    return numbered == 1 || series[0]->name.series.starts_with(last.entry.series);
  };
  last.place->rank = SIZE_MAX;
  if (std::ranges::count_if(candidates, is_ended) == 1) {
    std::ranges::find_if(candidates, is_ended)->push_back(&last);
  } else {
    all.push_back({&last});
  }
}

// Numbers the run's series from `next` on.
void order_training_run(const Members& run, std::size_t& next) {
  // If every name says "last", the word does not mark the newest.
  const bool all_say_last = std::ranges::all_of(
      run, [](const Member* one) { return one->name.says_last && !one->name.counters.empty(); });
  Members numbered;
  Members last;
  for (const Member* one : run) {
    if (one->entry.says_last && !all_say_last) {
      last.push_back(one);
    } else if (!one->name.counters.empty()) {
      numbered.push_back(one);
    } else {
      one->place->series = next++;
    }
  }
  std::vector<Members> all = series_among(numbered);
  const std::size_t numbered_series = all.size();
  for (const Member* one : last) add_last(*one, all, numbered_series);
  for (const Members& series : all) {
    for (const Member* one : series)
      std::tie(one->place->kind, one->place->series) = std::pair(Place::Kind::kOrdered, next);
    ++next;
  }
}

}  // namespace

std::vector<Place> places_of(std::span<const std::string> paths) {
  std::vector<Place> places(paths.size());
  const std::vector<Member> members = members_of(paths, places);
  std::map<std::string, Members, decltype(&naturally_before)> runs(naturally_before);
  std::map<std::string, bool> holds_others;
  for (const Member& one : members) {
    runs[one.folder + one.name.identity].push_back(&one);
    for (const std::string& folder : folders_above(one.folder))
      holds_others[folder] |= !one.name.says_best;
  }
  std::size_t next = 0;
  for (auto& [name, run] : runs) {
    const bool has_others =
        std::ranges::any_of(run, [](const Member* one) { return !one->name.says_best; });
    Members ordered;
    for (const Member* one : run) {
      const bool stands_above_others =
          one->entry.says_best && one->name.identity.empty() && holds_others[one->folder];
      if ((one->name.says_best && has_others) || stands_above_others) {
        std::tie(one->place->kind, one->place->series) = std::pair(Place::Kind::kBestCopy, next++);
      } else {
        ordered.push_back(one);
      }
    }
    order_training_run(ordered, next);
  }
  return places;
}

}  // namespace bitassay::history
