// time_features FEATURE FILE ROUNDS: the median seconds of one feature through the C++ interface,
// on that file's bytes in memory. bench/features.py sets it beside the command and Python.

#include <bitassay/bitassay.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>

int main(int argc, char** argv) {
  using namespace bitassay;
  if (argc != 4) return 2;
  std::ifstream file(argv[2], std::ios::binary);
  const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
  const auto source = [&] { return source_of_bytes(bytes); };
  const Settings alone{.health = false};
  const std::map<std::string, std::function<void()>> features{
      {"run", [&] { run(*source(), alone); }},
      {"extended", [&] { run(*source(), {.tests = {"extended"}}); }},
      {"health", [&] { run(*source(), {.tests = {"health"}}); }},
      {"ais31", [&] { run(*source(), {.tests = {"ais31"}}); }},
      {"outcomes",
       [&] {
         run(*open_source({.paths = {argv[2]}, .options = {{"range", "0:255"}}}),
             {.tests = {"outcomes"}});
       }},
      {"entropy", [&] { assess_entropy(bytes, 8); }},
      {"compare",
       [&] {
         std::vector<std::unique_ptr<Source>> sources;
         sources.push_back(source());
         sources.push_back(source());
         compare(std::move(sources), alone);
       }},
      {"windows", [&] { survey_windows(*open_values({.paths = {argv[2]}}), alone); }},
      {"diagnose", [&] { diagnose(*source()); }},
      {"report", [&] { std::ignore = Report(run(*source(), alone)).render(".html"); }}};

  std::vector<double> seconds(std::stoi(argv[3]));
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    features.at(argv[1])();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  std::cout << seconds[seconds.size() / 2] << '\n';
}
