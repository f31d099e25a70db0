#include <boost/algorithm/string.hpp>

#include "base/fail.h"
#include "base/text.h"
#include "bitassay/output_file.h"
#include "bitassay/train.h"
#include "cli/interpret.h"
#include "cli/terminal.h"

namespace bitassay::cli {
namespace {

void read_sizes(const Arguments& arguments, const std::string& name,
                std::vector<std::size_t>& sizes) {
  const auto text = arguments.value(name);
  if (!text) return;
  std::vector<std::string> items;
  sizes.clear();
  for (const std::string& item : boost::split(items, *text, boost::is_any_of(",-"))) {
    sizes.push_back(parse_count(item, "a size in --" + name));
  }
}

WganRecipe recipe_from(const Arguments& arguments) {
  WganRecipe recipe;
  const std::uint64_t seed = count_from(arguments, "seed").value_or(recipe.seed);
  if (seed > UINT32_MAX) fail("--seed is {}; give 0 to {}", seed, UINT32_MAX);
  recipe.seed = seed;
  read_sizes(arguments, "generator-layers", recipe.generator_layers);
  read_sizes(arguments, "critic-layers", recipe.critic_layers);
  recipe.generator_rate = real_from(arguments, "generator-rate", recipe.generator_rate);
  recipe.critic_rate = real_from(arguments, "critic-rate", recipe.critic_rate);
  recipe.penalty = real_from(arguments, "penalty", recipe.penalty);
  recipe.dropout = real_from(arguments, "dropout", recipe.dropout);
  recipe.init = arguments.value("init").value_or(recipe.init);
  recipe.input = arguments.value("input").value_or(recipe.input);
  recipe.target = arguments.value("target").value_or(recipe.target);
  recipe.checkpoint_every =
      count_from(arguments, "checkpoint-every").value_or(recipe.checkpoint_every);
  return recipe;
}

}  // namespace

ExitStatus train_command(const Arguments& arguments) {
  if (arguments.subject != "wgan")
    fail("there is no learned generator '{}'; give wgan", arguments.subject);
  const auto folder = arguments.value("out");
  if (!folder) fail("train needs a folder for its checkpoints; give --out DIR");
  WganSettings settings{.folder = *folder,
                        .recipe = recipe_from(arguments),
                        .threads = settings_from(arguments).threads};
  settings.tunes = !arguments.no_tuning;
  settings.iterations = count_from(arguments, "iterations").value_or(settings.iterations);
  settings.sequences = count_from(arguments, "sequences").value_or(settings.sequences);

  const WganReport report = [&] {
    ProgressBar bar;
    settings.on_progress = [&](const TrainingProgress& now) {
      bar.show(now.stage, now.done, now.in_all);
    };
    return train_wgan(settings, catalog_from(arguments));
  }();
  if (report.resumed_at > 0) {
    std::fprintf(stderr, "Note: resumed after iteration %s.\n",
                 with_commas(report.resumed_at).c_str());
  }
  write_file(*folder + "/report.json", to_json(report));
  print(to_table(report));
  return kPassed;
}

}  // namespace bitassay::cli
