#include "input/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cerrno>
#include <exception>

#include "core/base/fail.h"
#include "input/foreign.h"
#include "input/magic.h"

namespace bitassay::input {
namespace {

using namespace std::string_view_literals;

// Random bits written as text shrink some 20 times at most. A stuck source's main job still fits.
constexpr std::uint64_t kMostExpansion = 200;
constexpr std::uint64_t kFreeExpansion = 128 << 20;
constexpr std::uint64_t kMostPadding = 16 << 20;
constexpr int kMostLayers = 4;

struct Container {
  std::string_view magic;
  std::string_view name;
  int (*support)(archive*);
  std::size_t offset = 0;  // Of the magic.

  [[nodiscard]] bool is_archive() const { return name == "zip" || name == "tar"; }
};

constexpr std::array kContainers{
    Container{"\x1F\x8B\x08", "gzip", nullptr},
    Container{"\x28\xB5\x2F\xFD", "zstd", archive_read_support_filter_zstd},
    Container{"\xFD\x37zXZ\0"sv, "xz", archive_read_support_filter_xz},
    Container{"BZh?1AY&SY", "bzip2", archive_read_support_filter_bzip2},
    Container{"BZh?\x17rE8P\x90", "bzip2", archive_read_support_filter_bzip2},
    // lzma has no mark, but a dictionary's size and a length, which may be left open.
    Container{"?\0???\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0"sv, "lzma",
              archive_read_support_filter_lzma},
    Container{"]\0????????\0\0\0\0"sv, "lzma", archive_read_support_filter_lzma},
    Container{"LZIP\1", "lzip", archive_read_support_filter_lzip},
    Container{"\x04\x22\x4D\x18", "lz4", archive_read_support_filter_lz4},
    Container{"PK\3\4", "zip", archive_read_support_format_zip_streamable},
    Container{"ustar", "tar", archive_read_support_format_tar, 257},
};

const Container* find_container(std::string_view start) {
  // A zstd stream may start with any of 16 skippable frames, as pzstd's does.
  if (has_magic(start, "?\x2A\x4D\x18") && (start[0] & 0xF0) == 0x50) return &kContainers[1];
  if (has_magic(start, "\x1F\x8B\x08?") && (start[3] & 0xE0) != 0) return nullptr;
  for (const Container& container : kContainers) {
    if (has_magic(start.substr(std::min(container.offset, start.size())), container.magic))
      return &container;
  }
  return nullptr;
}

class Unpacker : public ByteStream {
 public:
  Unpacker(std::unique_ptr<Input> input, const Container& container, const Input& outermost)
      : container_(container), input_(std::move(input)), outermost_(outermost) {
    info = input_->info;
    info.size.reset();
    info.read_as +=
        fmt::format("{}-{} ", container.name, container.is_archive() ? "archived" : "compressed");
  }

  std::size_t read_some(std::span<std::uint8_t> out) final {
    const std::size_t made = expand(out);
    made_ += made;
    if (made_ > kFreeExpansion && made_ / kMostExpansion > outermost_.bytes_taken()) {
      fail(
          "{} expands more than {} times, which random bits never do, and past {} MiB, which is "
          "the limit for that; to test it anyway, decompress it first",
          info.name, kMostExpansion, kFreeExpansion >> 20);
    }
    return made;
  }
  [[nodiscard]] std::vector<FileDigest> files() const final { return input_->files(); }

 protected:
  // Returns 0 at the end, and is not called again.
  virtual std::size_t expand(std::span<std::uint8_t> out) = 0;

  std::span<const std::uint8_t> next_piece() {
    const auto piece = std::span(buffer_).first(input_->read_some(buffer_));
    std::size_t filled = piece.size();
    while (filled > 0 && piece[filled - 1] == 0) --filled;
    if (filled > 0) end_of_data_ = taken_ + filled;
    taken_ += piece.size();
    return piece;
  }

  // Only padding may follow the `used` bytes, or a damaged later stream would be lost in silence.
  void finish(std::uint64_t used) {
    while (taken_ - used <= kMostPadding && !next_piece().empty()) continue;
    if (taken_ - used > kMostPadding || (end_of_data_ > used && container_.name != "zip"))
      damaged("other data follows its end");
  }

  [[noreturn]] void damaged(std::string_view cause) const {
    fail(
        "{} is a damaged {} file ({}); copy it again, or add --compression none if it only starts "
        "like one",
        info.name, container_.name, cause);
  }

  const Container& container_;
  std::unique_ptr<Input> input_;
  std::uint64_t taken_ = 0;

 private:
  const Input& outermost_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(1 << 16);
  std::uint64_t end_of_data_ = 0;
  std::uint64_t made_ = 0;
};

// libarchive does not check gzip's CRC, and nothing else shows damage to bits that do not compress.
class Gzip final : public Unpacker {
 public:
  Gzip(std::unique_ptr<Input> input, const Container& container, const Input& outermost)
      : Unpacker(std::move(input), container, outermost) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  std::size_t expand(std::span<std::uint8_t> out) override {
    stream_.next_out = out.data();
    stream_.avail_out = std::min<std::size_t>(out.size(), 1 << 30);
    while (stream_.next_out == out.data()) {
      if (stream_.avail_in == 0) {
        const auto piece = next_piece();
        stream_.next_in = piece.data();
        stream_.avail_in = piece.size();
      }
      if (status_ == Z_STREAM_END && (stream_.avail_in == 0 || *stream_.next_in == 0)) {
        finish(taken_ - stream_.avail_in);
        break;
      }
      if (status_ == Z_STREAM_END) inflateReset(&stream_);  // Streams in a row are one.
      status_ = inflate(&stream_, Z_NO_FLUSH);
      if (status_ == Z_BUF_ERROR) damaged("it ends early");
      if (status_ != Z_OK && status_ != Z_STREAM_END)
        damaged(stream_.msg != nullptr ? stream_.msg : zError(status_));
    }
    return stream_.next_out - out.data();
  }

  z_stream stream_{};
  int status_ = Z_OK;
};

class Archive final : public Unpacker {
 public:
  Archive(std::unique_ptr<Input> input, const Container& container, const Input& outermost)
      : Unpacker(std::move(input), container, outermost) {
    if (container.is_archive() && !input_->path().empty()) list_members();
    container.support(reader_.get());
    if (!container.is_archive()) archive_read_support_format_raw(reader_.get());
    check(reader_, archive_read_open(reader_.get(), this, nullptr, feed, nullptr));
    if (!container.is_archive() && archive_filter_count(reader_.get()) < 2)
      damaged("its header is not valid");
    const auto member = next_member(reader_);
    if (!member) fail("{} is an archive that holds no file", info.name);
    member_ = *member;
    if (container.is_archive()) refuse_foreign_member(member_, *input_);
  }

 private:
  using Reader = std::unique_ptr<archive, int (*)(archive*)>;

  static Reader new_reader() {
    Reader reader(archive_read_new(), archive_read_free);
    if (!reader) throw std::bad_alloc();
    return reader;
  }

  // No exception may pass through the C library.
  static la_ssize_t feed(archive* /*reader*/, void* owner, const void** bytes) {
    auto& self = *static_cast<Archive*>(owner);
    try {
      const auto piece = self.next_piece();
      *bytes = piece.data();
      return std::ssize(piece);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t check(const Reader& reader, la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return status;
    const char* said = archive_error_string(reader.get());
    const std::string_view cause = said != nullptr ? said : "it ends early";
    if (container_.name == "zstd" && cause.contains("too much memory"))
      refuse_foreign("compressed with a window over 128 MiB", "zstd -dc --long=31 {0} > {0}.bin",
                     *input_);
    if (archive_errno(reader.get()) == ENOMEM || cause.contains("not enough memory")) {
      fail("there is too little memory to unpack {}; raise its limit, or unpack the file first",
           info.name);
    }
    if (cause.find("assphrase") != std::string_view::npos)
      refuse_foreign("an encrypted zip archive", "unzip {0}", *input_);
    damaged(cause.substr(0, cause.find('\n')));
  }

  // Passes over folders, and the notes that macOS adds.
  std::optional<std::string> next_member(const Reader& reader) const {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(reader.get(), &entry);
      // The warning is for a name in another character set.
      if (check(reader, status == ARCHIVE_WARN ? ARCHIVE_OK : status) == ARCHIVE_EOF)
        return std::nullopt;
      const char* spelt = archive_entry_pathname(entry);
      std::string name = spelt != nullptr ? spelt : "?";
      const std::string leaf = name.substr(name.rfind('/') + 1);
      if (archive_entry_filetype(entry) != AE_IFDIR && !leaf.starts_with("._") &&
          leaf != ".DS_Store") {
        return name;
      }
    }
  }

  // A file shows all its members at once. A stream shows a second only after the first.
  void list_members() const {
    const Reader lister = new_reader();
    if (container_.name == "zip") {
      archive_read_support_format_zip_seekable(lister.get());
    } else {
      container_.support(lister.get());
    }
    if (archive_read_open_filename(lister.get(), input_->path().c_str(), 1 << 14) != ARCHIVE_OK)
      damaged("it has no list of files");
    const auto first = next_member(lister);
    if (!first) return;
    refuse_foreign_member(*first, *input_);
    refuse_another(lister, *first);
  }

  void refuse_another(const Reader& reader, const std::string& first) const {
    const auto second = next_member(reader);
    if (!second) return;
    refuse_foreign_member(*second, *input_);
    refuse_foreign(fmt::format("an archive of several files ({}, {}, ...)", first, *second),
                   container_.name == "zip" ? "unzip {0}" : "tar -xf {0}", *input_);
  }

  std::size_t expand(std::span<std::uint8_t> out) override {
    const auto made = check(reader_, archive_read_data(reader_.get(), out.data(), out.size()));
    if (made > 0) return made;
    refuse_another(reader_, member_);
    finish(archive_filter_bytes(reader_.get(), -1));
    return 0;
  }

  std::exception_ptr failure_;
  std::string member_;
  Reader reader_ = new_reader();
};

}  // namespace

std::unique_ptr<Input> unpacked(std::unique_ptr<Input> input) {
  const Input& outermost = *input;
  for (int layers = 0;; ++layers) {
    const Container* container = find_container(input->peek(262));
    if (container == nullptr) return input;
    if (layers == kMostLayers)
      fail("{} is packed more than {} times over; unpack it first", input->info.name, kMostLayers);
    std::unique_ptr<ByteStream> inside;
    if (container->support == nullptr) {
      inside = std::make_unique<Gzip>(std::move(input), *container, outermost);
    } else {
      inside = std::make_unique<Archive>(std::move(input), *container, outermost);
    }
    input = std::make_unique<Input>(std::move(inside));
  }
}

}  // namespace bitassay::input
