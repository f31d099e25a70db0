#include <boost/algorithm/string/predicate.hpp>

#include "base/fail.h"
#include "bitassay/output_file.h"
#include "bitassay/report.h"

namespace bitassay {
namespace {

using Writer = std::string (*)(const Result&);

Writer writer_for(const std::string& path) {
  if (boost::iends_with(path, ".json")) return to_json;
  if (boost::iends_with(path, ".txt")) return to_nist_report;
  fail("cannot tell what to write to '{}'; end its name in .json, or in .txt for NIST's layout",
       path);
}

}  // namespace

void check_report_path(const std::string& path) {
  writer_for(path);
  OutputFile::check(path);
}

void save(const Result& result, const std::string& path) {
  write_file(path, writer_for(path)(result));
}

}  // namespace bitassay
