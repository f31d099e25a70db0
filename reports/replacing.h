#pragma once

#include <string>
#include <vector>

// What an output may replace without --force: an empty file, or a report that bitassay wrote. Each
// check throws at anything else.
namespace bitassay::reports {

void check_replaceable(const std::string& path);
void check_nist_folder(const std::string& folder);

// Whether it is a .json file that bitassay wrote, however it has been laid out since.
bool is_result_file(const std::string& path);

// All that --figures may write.
std::vector<std::string> figure_paths_in(const std::string& folder, std::string_view ending);
// The files that are there already, of those that --nist-folder may write.
std::vector<std::string> nist_files_in(const std::string& folder);

}  // namespace bitassay::reports
