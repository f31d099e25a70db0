#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bitassay/result.h"

namespace SQLite {
class Database;
}

namespace bitassay {

// A line of a history. docs/sweep.md has the schema.
struct StoredRun {
  std::int64_t id = 0;
  std::string name;
  std::string content;
  std::string settings_key;
  std::string time = {};
  bool screened = false;
  bool passed = false;
  int score = 0;
  int of = 0;
  double p_value = 0;
  std::string error = {};  // If so, there is no result.
  std::int64_t seen = 0;   // Of those with one name, the highest is what that file last held.
};

// Results in an SQLite file, which several processes may use at once.
class History {
 public:
  enum class Access { kRead, kWrite };

  // kWrite makes the file if there is none. A newer or foreign one is refused untouched.
  History(const std::string& path, Access access);

  // Oldest first.
  [[nodiscard]] std::vector<StoredRun> list() const;
  // By its id, or the latest with this name.
  [[nodiscard]] StoredRun find(const std::string& id_or_name) const;
  [[nodiscard]] Result result(const StoredRun& run) const;

  [[nodiscard]] std::optional<StoredRun> find_result(const std::string& name,
                                                     const std::string& content,
                                                     const std::string& settings_key,
                                                     bool accept_screened) const;
  // Durable once it returns. Of `run` it takes the name, the keys, `screened` and any error.
  void store(const StoredRun& run, const Result* result);
  // Records that its file has that content again.
  void see_again(const StoredRun& run);
  // A result that no sweep made.
  void store(const Result& result);
  // Throws if the file is another shard's. A sweep that is no shard claims none.
  void claim(const std::optional<Shard>& shard);

 private:
  std::string path_;
  std::shared_ptr<SQLite::Database> database_;
};

}  // namespace bitassay
