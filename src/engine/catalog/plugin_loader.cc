#include <dlfcn.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <filesystem>

#include "batteries/trained_critic/battery.h"
#include "bitassay/catalog.h"
#include "bitassay/plugin.h"
#include "core/base/fail.h"
#include "core/bits/words.h"
#include "input/byte_stream.h"
#include "keystream.h"

namespace bitassay {
namespace {

// Stays loaded while anything from it is in use.
struct Library {
  std::shared_ptr<void> handle;
  FileDigest digest;

  void check(const char* error, const char* name) const {
    if (error != nullptr) fail("{} in plugin {} reports: {}", name, digest.path, error);
  }
};

class PluginValues final : public ValueSource {
 public:
  PluginValues(Library library, const bitassay_generator& generator, std::uint64_t seed,
               const std::string& argument)
      : library_(std::move(library)), generator_(generator) {
    type = {.width = int(generator.width), .is_float = generator.is_float != 0};
    library_.check(generator.open(seed, argument.c_str(), &state_), generator.name);
  }
  PluginValues(const PluginValues&) = delete;
  PluginValues& operator=(const PluginValues&) = delete;
  ~PluginValues() override {
    if (generator_.close != nullptr) generator_.close(state_);
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    library_.check(generator_.fill(state_, out.data(), out.size()), generator_.name);
    std::uint64_t used = 0;
    for (const std::uint64_t value : out) used |= value;
    if (used > low_bits(type.width)) {
      fail("{} in plugin {} gave a value wider than its {} bits; correct its width",
           generator_.name, library_.digest.path, type.width);
    }
    return out.size();
  }
  [[nodiscard]] std::vector<FileDigest> files() const override { return {library_.digest}; }

 private:
  Library library_;
  const bitassay_generator& generator_;
  void* state_ = nullptr;
};

class PluginTest final : public Test {
 public:
  PluginTest(Library library, const bitassay_test& test)
      : library_(std::move(library)), test_(test) {}

  // The default tolerance is an uncalibrated one: nothing is known of these p-values.
  [[nodiscard]] std::vector<RowSpec> rows() const override {
    std::vector<RowSpec> rows;
    for (std::uint32_t i = 0; i < test_.row_count; ++i) {
      const bool labelled = test_.row_labels != nullptr && test_.row_labels[i] != nullptr;
      rows.push_back({labelled ? test_.row_labels[i] : "", {}, {"its p-values are too small"}});
    }
    return rows;
  }

  void run(Sequence& sequence, Outcome outcome) const override {
    std::vector<double> p_values(test_.row_count, NAN);
    const BitView bits = sequence.bits();
    library_.check(test_.run(bits.words(), bits.size(), p_values.data()), test_.name);
    for (std::size_t i = 0; i < p_values.size(); ++i) {
      const double p = p_values[i];
      if (p == -1) continue;
      if (std::isnan(p) || p < 0 || p > 1) {
        fail("{} in plugin {} gave the p-value {}; it must be in [0, 1], or -1", test_.name,
             library_.digest.path, p);
      }
      outcome.rows[i] = PValue{p};
    }
  }

 private:
  Library library_;
  const bitassay_test& test_;
};

template <class Kind>
std::string checked_name(const char* name, const std::vector<Kind>& taken,
                         const std::string& path) {
  std::string text = name != nullptr ? name : "";
  if (text.empty() || !boost::all(text, boost::is_alnum() || boost::is_any_of("-_"))) {
    fail("plugin {} has the name '{}'; use letters, digits, - and _", path, text);
  }
  const auto is_same = [&](std::string_view other) { return boost::iequals(text, other); };
  if (std::ranges::any_of(taken, is_same, &Kind::name) ||
      std::ranges::any_of(std::array{"file", "exec", "plugin", "plugins"}, is_same) ||
      (std::is_same_v<Kind, TestKind> &&
       std::ranges::any_of(Catalog::built_in().batteries, is_same, &Battery::id))) {
    fail("plugin {} has the name '{}', which is taken; rename it, or load it only once", path,
         text);
  }
  return text;
}

void add(Catalog& catalog, const Library& library, const bitassay_generator& generator) {
  const std::string& path = library.digest.path;
  const std::string name = checked_name(generator.name, catalog.generators, path);
  const std::uint32_t width = generator.width;
  if (generator.open == nullptr || generator.fill == nullptr || width < 1 || width > 64 ||
      (generator.is_float != 0 && width != 32 && width != 64)) {
    fail("{} in plugin {} needs open(), fill() and a width of 1 to 64 (floats: 32 or 64)", name,
         path);
  }
  catalog.generators.push_back(
      {.name = boost::to_lower_copy(name),
       .summary = generator.summary != nullptr ? generator.summary : "",
       .open = [library, &generator](std::uint64_t seed, Options& options) {
         return std::make_unique<PluginValues>(library, generator, seed,
                                               options.text("arg").value_or(""));
       }});
}

void add(Catalog& catalog, const Library& library, const bitassay_test& test) {
  const std::string name = checked_name(test.name, catalog.tests, library.digest.path);
  if (test.run == nullptr || test.row_count < 1 || test.row_count > 10'000) {
    fail("{} in plugin {} needs run() and 1 to 10,000 rows", name, library.digest.path);
  }
  catalog.tests.push_back(
      {.name = name,
       .battery = "plugins",
       .section = "",
       .summary = test.summary != nullptr ? test.summary : "",
       .lengths = [bits = test.min_bits](int) { return Lengths{bits}; },
       .make = [library, &test](Shape) { return std::make_unique<PluginTest>(library, test); }});
}

void add_critic(Catalog& catalog, const std::string& path) {
  Battery critic = trained_critic::battery(path, generators::reference_stream);
  if (std::ranges::contains(catalog.batteries, critic.id, &Battery::id))
    fail("{} is a second critic; give one at a time", path);
  catalog.batteries.push_back(std::move(critic));
  catalog.plugins.push_back(input::digest_file(path));
}

}  // namespace

void Catalog::load_plugin(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    fail("there is no plugin file '{}'; check the path", path);
  }
  if (boost::iends_with(path, ".critic")) return add_critic(*this, path);
  // An absolute path keeps dlopen from searching the system's folders for the name.
  void* handle = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail("cannot load plugin {}: {}", path, dlerror());
  const Library library{{handle, dlclose}, input::digest_file(path)};
  const auto entry =
      reinterpret_cast<decltype(&bitassay_plugin_entry)>(dlsym(handle, "bitassay_plugin_entry"));
  const bitassay_plugin* plugin = entry != nullptr ? entry() : nullptr;
  if (plugin == nullptr) {
    fail(
        "{} is not a plugin: its symbol bitassay_plugin_entry is missing, or returns null; see "
        "bitassay/plugin.h",
        path);
  }
  if (plugin->abi != BITASSAY_PLUGIN_ABI) {
    fail("plugin {} has ABI version {}, and this program has {}; rebuild it with this plugin.h",
         path, plugin->abi, BITASSAY_PLUGIN_ABI);
  }
  if ((plugin->generator_count > 0 && plugin->generators == nullptr) ||
      (plugin->test_count > 0 && plugin->tests == nullptr)) {
    fail("plugin {} counts generators or tests that it does not list", path);
  }
  for (const auto& generator : std::span(plugin->generators, plugin->generator_count)) {
    add(*this, library, generator);
  }
  for (const auto& test : std::span(plugin->tests, plugin->test_count)) add(*this, library, test);
  plugins.push_back(library.digest);
}

}  // namespace bitassay
