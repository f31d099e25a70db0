#include <unistd.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "bitassay/formats.h"
#include "bitassay/output_file.h"
#include "cli/commands.h"
#include "cli/request/files.h"
#include "cli/terminal.h"
#include "core/base/fail.h"

namespace bitassay::cli {
namespace {

struct ReaderGone : std::exception {};

bool is_binary(Encoding encoding) {
  return encoding == Encoding::kBytes || encoding == Encoding::kBitPerByte ||
         encoding == Encoding::kRaw || encoding == Encoding::kNpy;
}

}  // namespace

ExitStatus generate_command(const Arguments& arguments) {
  const Catalog catalog = catalog_from(arguments);
  const SourceSpec spec = source_from(arguments, catalog);
  const Amount amount{count_from(arguments, "bits"), count_from(arguments, "count")};
  if (arguments.outputs.size() > 1) fail("generate writes one file; give -o once");
  const std::string path = arguments.outputs.empty() ? "-" : arguments.outputs[0];
  const Format format = find_format(
      arguments.value("format").value_or(boost::iends_with(path, ".npy") ? "npy" : "bytes"));

  if (path != "-") {
    if (std::error_code ignored;
        !amount.bits && !amount.values && !std::filesystem::is_other(path, ignored)) {
      fail("the output has no end, so '{}' would fill the disk; give --bits or --count", path);
    }
    check_nothing_is_lost(arguments, {&spec, 1});
    OutputFile file(path);
    generate(spec, format, amount, [&](std::string_view piece) { file.write(piece); }, catalog);
    file.commit();
    return kPassed;
  }
  if (is_binary(format.encoding) && isatty(STDOUT_FILENO) != 0) {
    fail("binary output would garble the terminal; give -o FILE, a pipe, or --format hex");
  }
  try {
    generate(
        spec, format, amount,
        [](std::string_view piece) {
          if (!print(piece)) throw ReaderGone();
        },
        catalog);
  } catch (const ReaderGone&) {
    // It has all that it wanted, as `head` has.
  }
  return kPassed;
}

}  // namespace bitassay::cli
