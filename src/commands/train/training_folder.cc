#include "commands/train/training_folder.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include "bitassay/output_file.h"
#include "core/base/fail.h"
#include "core/base/json_library.h"
#include "core/base/read_file.h"
#include "core/base/sealed.h"
#include "network_values.h"

namespace bitassay::train {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::string_view kStateFormat = "bitassay-wgan-state/1";
constexpr const char* kStateFile = "training.state";
constexpr const char* kLogFile = "loss.csv";
// A recipe that names no activation has this one.
constexpr const char* kUnnamedActivation = "sigmoid";

// By the names of their options.
KeyValues describe(const WganRecipe& recipe, const Target& target) {
  KeyValues options{
      {"seed", fmt::to_string(recipe.seed)},
      {"generator-layers", fmt::to_string(fmt::join(recipe.generator_layers, ","))},
      {"critic-layers", fmt::to_string(fmt::join(recipe.critic_layers, ","))},
      {"generator-rate", fmt::to_string(recipe.generator_rate)},
      {"critic-rate", fmt::to_string(recipe.critic_rate)},
      {"penalty", fmt::to_string(recipe.penalty)},
      {"dropout", fmt::to_string(recipe.dropout)},
      {"init", recipe.init},
      {"input", recipe.input},
      {"target", target.identity.empty() ? recipe.target : "values with hash " + target.identity},
      {"checkpoint-every", fmt::to_string(recipe.checkpoint_every)}};
  if (recipe.activation != kUnnamedActivation) options["activation"] = recipe.activation;
  return options;
}

}  // namespace

TrainingFolder::TrainingFolder(const std::string& path, const WganRecipe& recipe,
                               WganTrainer& trainer)
    : path_(path),
      recipe_(describe(recipe, trainer.target())),
      is_uniform_(trainer.target().is_uniform) {
  std::error_code error;
  fs::create_directories(path_, error);
  lock_ = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) {
    fail("cannot use '{}' as a folder: {}; choose another --out", path,
         error ? error.message() : "it cannot be opened");
  }
  try {
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fail("another training is using {}; wait for it, or choose another --out", path);
    }
    open(trainer);
  } catch (...) {
    close(lock_);
    throw;
  }
}

TrainingFolder::~TrainingFolder() { close(lock_); }

void TrainingFolder::open(WganTrainer& trainer) {
  const bool is_ours = fs::exists(file(kStateFile));
  for (const fs::path& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.filename();
    if (is_ours && OutputFile::is_draft(name)) fs::remove(entry);
    if (!is_ours && (name.ends_with(".onnx") || name == kLogFile || name == kCriticFile ||
                     name == "report.json")) {
      fail(
          "{} is there already, and is not from a training that can be resumed; choose another "
          "--out",
          entry.string());
    }
  }
  if (is_ours) {
    resume(trainer);
  } else {
    write_state(trainer);
  }
  if (iterations_.empty()) save(trainer, {});
  write_file(file(kLogFile), log_);
}

void TrainingFolder::resume(WganTrainer& trainer) {
  const std::string path = file(kStateFile);
  const std::string content = read_file(path, std::size_t{1} << 30);
  const auto body = unseal_cbor(kStateFormat, content);
  if (!body) {
    fail("{} is damaged, or from a later version; start again with another --out", path);
  }
  const Json state = Json::from_cbor(*body);
  KeyValues stored = state.at("recipe");
  KeyValues asked = recipe_;
  for (KeyValues* recipe : {&stored, &asked}) recipe->try_emplace("activation", kUnnamedActivation);
  for (const auto& [option, value] : asked) {
    const std::string& earlier = stored[option];
    if (earlier == value) continue;
    fail("{} holds a training with --{} {}, not {}; repeat its options, or choose another --out",
         path_.string(), option, earlier, value);
  }
  const std::vector<float> weights = state.at("weights");
  if (weights.size() != trainer.state().size()) fail("{} is damaged; choose another --out", path);
  iterations_ = state.at("checkpoints").get<std::vector<std::uint64_t>>();
  log_ = state.at("log");
  trainer.resume(iterations_.empty() ? 0 : iterations_.back(), weights);
}

void TrainingFolder::save(const WganTrainer& trainer, const Losses& losses) {
  const std::uint64_t iteration = trainer.iteration();
  write_file(checkpoint_path(iteration),
             nn::to_onnx(trainer.generator(), metadata(fmt::to_string(iteration))));
  iterations_.push_back(iteration);
  if (iteration > 0)
    log_ += fmt::format("{},{:.6g},{:.6g}\n", iteration, losses.critic, losses.generator);
  write_state(trainer);
  write_file(file(kLogFile), log_);
}

void TrainingFolder::write_state(const WganTrainer& trainer) const {
  std::string body;
  Json::to_cbor({{"recipe", recipe_},
                 {"checkpoints", iterations_},
                 {"log", log_},
                 {"weights", trainer.state()}},
                body);
  write_file(file(kStateFile), seal(kStateFormat, body));
}

std::string TrainingFolder::checkpoint_path(std::uint64_t iteration) const {
  return file(fmt::format("{:07}.onnx", iteration));
}

KeyValues TrainingFolder::metadata(const std::string& iteration) const {
  KeyValues values{{generators::kInputKey, recipe_.at("input")},
                   {generators::kIterationKey, iteration}};
  if (is_uniform_) values[generators::kWindowKey] = "paper";
  for (const auto& [option, value] : recipe_) values["bitassay.recipe." + option] = value;
  return values;
}

}  // namespace bitassay::train
