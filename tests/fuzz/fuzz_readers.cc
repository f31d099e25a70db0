// Any content, under any reading options, must give bits or an Error, and the same bits however it
// is divided on arrival. tests/fuzz/run runs it.

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <cstdlib>
#include <numeric>
#include <vector>

#include "bitassay/error.h"
#include "fuzz/fuzz_case.h"
#include "support/memory_bytes.h"

namespace {

constexpr std::size_t kBytesRead = 1 << 14;

// A change to a packed file seldom gets past its checksum, so this packs the changed content anew.
std::string packed(const std::string& content, int format, int filter) {
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), "sample");
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_entry_set_size(entry.get(), std::ssize(content));
  archive_write_set_format(writer.get(), format);
  archive_write_add_filter(writer.get(), filter);
  archive_write_set_filter_option(writer.get(), "gzip", "timestamp", nullptr);
  std::string file(2 * content.size() + (1 << 14), '\0');
  std::size_t used = 0;
  if (archive_write_open_memory(writer.get(), file.data(), file.size(), &used) != ARCHIVE_OK ||
      archive_write_header(writer.get(), entry.get()) != ARCHIVE_OK ||
      archive_write_data(writer.get(), content.data(), content.size()) < 0 ||
      archive_write_close(writer.get()) != ARCHIVE_OK) {
    std::abort();
  }
  return file.substr(0, used);
}

// Each header holds the sum of its bytes, for which its own field counts as spaces.
std::string with_tar_checksums(std::string file) {
  constexpr std::size_t kBlock = 512;
  constexpr std::size_t kChecksum = 148;
  constexpr std::size_t kMagic = 257;
  for (std::size_t start = 0; start + kBlock <= file.size(); start += kBlock) {
    if (file.compare(start + kMagic, 5, "ustar") != 0) continue;
    file.replace(start + kChecksum, 8, 8, ' ');
    const auto* header = reinterpret_cast<const std::uint8_t*>(&file[start]);
    const int sum = std::accumulate(header, header + kBlock, 0);
    file.replace(start + kChecksum, 6, fmt::format("{:06o}", sum));
  }
  return file;
}

// Each byte becomes one unit, so that every reader of text is reached through the decoder.
std::string as_utf16(const std::string& content) {
  std::string file = "\xFF\xFE";
  for (const char byte : content) file += {byte, '\0'};
  return file;
}

std::string file_of(const bitassay::testing::FuzzCase& one) {
  if (one.kind == "gzip") return packed(one.content, ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP);
  if (one.kind == "zstd") return packed(one.content, ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD);
  if (one.kind == "zip") return packed(one.content, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE);
  if (one.kind == "utf-16") return as_utf16(one.content);
  return with_tar_checksums(one.content);
}

// Empty if it is refused.
std::vector<std::uint8_t> first_bytes(const std::string& file, const bitassay::KeyValues& options,
                                      std::size_t step) try {
  std::vector<std::uint8_t> bytes(kBytesRead);
  bytes.resize((bitassay::testing::read_content(file, options, step)->read(bytes) + 7) / 8);
  return bytes;
} catch (const bitassay::Error&) {
  return {};
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const bitassay::testing::FuzzCase one(data, size);
  const std::string file = file_of(one);
  const auto at_once = first_bytes(file, one.options, SIZE_MAX);
  // A full buffer means that it stopped early, and how far past that it had looked may differ.
  const auto in_pieces = first_bytes(file, one.options, 3);
  if (at_once != in_pieces && std::max(at_once.size(), in_pieces.size()) < kBytesRead) std::abort();
  return 0;
}
