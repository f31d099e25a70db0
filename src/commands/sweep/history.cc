#include "bitassay/history.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <sqlite3.h>

#include <boost/endian/conversion.hpp>
#include <filesystem>
#include <fstream>

#include "bitassay/report.h"
#include "commands/sweep/keys.h"
#include "core/base/fail.h"
#include "engine/machine.h"

namespace bitassay {
namespace {

constexpr std::uint32_t kApplicationId = 0x62697461;  // "bita"
constexpr std::uint32_t kSchemaVersion = 1;
constexpr int kBusyTimeoutMs = 60'000;

// The result comes last, so that listing the other columns does not read it.
constexpr const char* kSchema = R"(
CREATE TABLE IF NOT EXISTS runs (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, content TEXT NOT NULL, settings TEXT NOT NULL,
  time TEXT NOT NULL, screened INTEGER NOT NULL, passed INTEGER, score INTEGER, score_of INTEGER,
  p_value REAL, error TEXT, seen INTEGER NOT NULL, result TEXT,
  UNIQUE (content, settings, screened, name));
CREATE INDEX IF NOT EXISTS runs_by_name ON runs (name, seen);
CREATE TABLE IF NOT EXISTS owner (one INTEGER PRIMARY KEY CHECK (one = 1), shard TEXT NOT NULL);
)";
constexpr const char* kSelect =
    "SELECT id, name, content, settings, time, screened, passed, score, score_of, p_value, error, "
    "seen FROM runs ";

// Read from the file's header, since opening another program's database may already change it.
// Returns whether the file has any content.
bool check_header(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::exists(path, error)) return false;
  if (!std::filesystem::is_regular_file(path, error))
    fail("{} is not a regular file; name a history file, as runs.db", path);
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read {}; check its permissions", path);
  std::array<unsigned char, 72> header{};
  if (file.read(reinterpret_cast<char*>(header.data()), header.size()).gcount() == 0) return false;
  if (boost::endian::load_big_u32(&header[68]) != kApplicationId) {
    fail("{} is not a bitassay history, and was left as it is; name another file", path);
  }
  if (const std::uint32_t version = boost::endian::load_big_u32(&header[60]);
      version != kSchemaVersion) {
    fail(
        "{} has schema {}, from a newer bitassay than this one, which reads {}; it was left as it "
        "is, so upgrade, or name another file",
        path, version, kSchemaVersion);
  }
  return true;
}

template <class Work>
auto guarded(const std::string& path, Work work) {
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    fail(
        "cannot use the history {}: {}; check the path, its permissions and the space on its disk. "
        "What it held is still there",
        path, error.what());
  }
}

template <class... Values>
std::vector<StoredRun> select_runs(SQLite::Database& database, const std::string& condition,
                                   const Values&... values) {
  SQLite::Statement query(database, kSelect + condition);
  SQLite::bind(query, values...);
  std::vector<StoredRun> runs;
  while (query.executeStep()) {
    const auto at = [&](int column) { return query.getColumn(column); };
    runs.push_back({at(0).getInt64(), at(1).getString(), at(2).getString(), at(3).getString(),
                    at(4).getString(), at(5).getInt() != 0, at(6).getInt() != 0, at(7).getInt(),
                    at(8).getInt(), at(9).getDouble(), at(10).getString(), at(11).getInt64()});
  }
  return runs;
}

}  // namespace

History::History(const std::string& path, Access access) : path_(path) {
  if (!check_header(path) && access == Access::kRead) {
    fail("there is no history at '{}'; give the file that `bitassay sweep --history` wrote", path);
  }
  guarded(path, [&] {
    // A reader may have to roll back what a killed writer left. SQLite falls back to read-only.
    const int flags = SQLite::OPEN_READWRITE | SQLite::OPEN_FULLMUTEX |
                      (access == Access::kWrite ? SQLite::OPEN_CREATE : 0);
    database_ = std::make_shared<SQLite::Database>(std::filesystem::absolute(path).string(), flags,
                                                   kBusyTimeoutMs);
    sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    if (access == Access::kRead) return;
    database_->exec(fmt::format(
        "BEGIN IMMEDIATE; PRAGMA application_id = {}; PRAGMA user_version = {}; {} COMMIT;",
        kApplicationId, kSchemaVersion, kSchema));
  });
}

std::vector<StoredRun> History::list() const {
  return guarded(path_, [&] { return select_runs(*database_, "ORDER BY id"); });
}

StoredRun History::find(const std::string& id_or_name) const {
  const auto runs = guarded(path_, [&] {
    return select_runs(
        *database_,
        "WHERE CAST(id AS TEXT) = ?1 OR name = ?1 OR substr(name, -1 - length(?1)) = '/' || ?1 "
        "ORDER BY CAST(id AS TEXT) = ?1 DESC, name = ?1 DESC, seen DESC, id DESC LIMIT 1",
        id_or_name);
  });
  if (runs.empty()) fail("{0} has no run '{1}'; see `bitassay history {0}`", path_, id_or_name);
  return runs[0];
}

Result History::result(const StoredRun& run) const {
  if (!run.error.empty()) fail("run {} has no result, only this error: {}", run.id, run.error);
  const std::string json = guarded(path_, [&] {
    SQLite::Statement query(*database_, "SELECT result FROM runs WHERE id = ?");
    query.bind(1, run.id);
    query.executeStep();
    return query.getColumn(0).getString();
  });
  const std::string name = fmt::format("run {} in {}", run.id, path_);
  Contents contents = parse_report(json, name);
  if (!std::holds_alternative<Result>(contents)) fail("{} is damaged; delete that row", name);
  return std::get<Result>(std::move(contents));
}

std::optional<StoredRun> History::find_result(const std::string& name, const std::string& content,
                                              const std::string& settings_key,
                                              bool accept_screened) const {
  const auto runs = guarded(path_, [&] {
    return select_runs(*database_,
                       "WHERE content = ? AND settings = ? AND screened <= ? AND error IS NULL "
                       "ORDER BY screened, name = ? DESC, id LIMIT 1",
                       content, settings_key, int(accept_screened), name);
  });
  return runs.empty() ? std::nullopt : std::optional(runs[0]);
}

void History::store(const StoredRun& run, const Result* result) {
  guarded(path_, [&] {
    // Only an error is ever replaced.
    SQLite::Statement insert(
        *database_,
        "INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, (SELECT "
        "ifnull(max(seen), 0) + 1 FROM runs WHERE name = ?1), ?11) ON CONFLICT DO UPDATE SET "
        "(time, passed, score, score_of, p_value, error, seen, result) = (?4, ?6, ?7, ?8, ?9, ?10, "
        "excluded.seen, ?11) WHERE error IS NOT NULL");
    insert.bind(1, run.name);
    insert.bind(2, run.content);
    insert.bind(3, run.settings_key);
    insert.bind(4, result != nullptr ? result->time : engine::utc_now());
    insert.bind(5, int(run.screened));
    if (result == nullptr) {
      insert.bind(10, run.error);
    } else {
      insert.bind(6, int(result->verdict.passed));
      insert.bind(7, result->verdict.score);
      insert.bind(8, result->verdict.of);
      insert.bind(9, result->verdict.p_value);
      insert.bind(11, to_json(*result));
    }
    insert.exec();
  });
}

void History::see_again(const StoredRun& run) {
  guarded(path_, [&] {
    SQLite::Statement update(*database_,
                             "UPDATE runs SET seen = latest + 1 FROM (SELECT max(seen) AS latest "
                             "FROM runs WHERE name = ?) WHERE id = ? AND seen < latest");
    update.bind(1, run.name);
    update.bind(2, run.id);
    update.exec();
  });
}

void History::store(const Result& result) {
  std::vector<FileDigest> hashes{{"", 0, result.sha256}};
  for (const Part& part : result.parts) hashes.push_back({"", 0, part.sha256});
  Settings used = result.settings;
  used.bits = result.bits;
  used.sequences = result.sequences;
  store({.name = result.source.name,
         .content = history::content_key(hashes),
         .settings_key = history::settings_key(used, {}, result.plugins) + " of the bits"},
        &result);
}

void History::claim(const std::optional<Shard>& shard) {
  const std::string own =
      shard ? fmt::format("shard {}/{}", shard->index, shard->count) : "whole sweeps";
  const std::string owner = guarded(path_, [&] {
    SQLite::Statement insert(*database_, "INSERT OR IGNORE INTO owner VALUES (1, ?)");
    insert.bind(1, own);
    insert.exec();
    return database_->execAndGet("SELECT shard FROM owner").getString();
  });
  if (owner == own) return;
  fail(
      "{} is the history of {}, and shards never share one; give each shard its own --history, or "
      "none, and join them with `bitassay merge --history`",
      path_, owner);
}

}  // namespace bitassay
