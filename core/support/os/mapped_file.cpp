#include <cerrno>
#include <cstring>
#include <utility>

#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/os/mapping.h"
#include "core/support/os/paging.h"
#include "core/support/os/system.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

std::array<MappedRange, 256> mapped_ranges;
// Those after these have never been taken, so a search need not look at them.
std::atomic<size_t> ranges_ever_taken;

MappedRange& take_mapped_range() {
  for (size_t index = 0; index < mapped_ranges.size(); ++index) {
    if (mapped_ranges[index].taken.exchange(true)) continue;
    for (size_t known = ranges_ever_taken;
         known <= index && !ranges_ever_taken.compare_exchange_weak(known, index + 1);) {
    }
    return mapped_ranges[index];
  }
  fail("more than {} large files are being read at once", mapped_ranges.size());
}

}  // namespace

MappedRange* mapped_range_at(const void* address) {
  for (MappedRange& range : std::span(mapped_ranges).first(ranges_ever_taken)) {
    const char* start = range.start;
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
    // The second look tells that the range did not pass to another file meanwhile.
    if (start != nullptr && offset < range.size && range.start == start) return &range;
  }
  return nullptr;
}

std::optional<PlaceInFile> place_in_mapped_file(std::string_view bytes) {
  const MappedRange* range = mapped_range_at(bytes.data());
  if (range == nullptr) return std::nullopt;
  return PlaceInFile{range->descriptor, static_cast<uint64_t>(bytes.data() - range->start)};
}

struct MappedFile::Source {
  explicit Source(const std::string& path) : file(Descriptor::for_reading(path)) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() {
    if (mapping == nullptr) return;
    if (char* start = mapping->start.exchange(nullptr)) unmap_file(start, mapping->size);
    mapping->taken = false;
  }

  bool changed() const { return file.status() != opened; }

  Descriptor file;
  std::optional<FileStatus> opened;
  std::string copy;
  MappedRange* mapping = nullptr;
};

MappedFile::MappedFile(const std::string& path, Reading reading) : source_(std::make_unique<Source>(path)) {
  constexpr size_t kMostCopied = size_t{4} << 20;
  constexpr size_t kMostPagedInAtOnce = size_t{32} << 20;
  constexpr size_t kEndBytes = size_t{1} << 20;
  const Descriptor& file = source_->file;
  if (file.get() >= 0) source_->opened = file.status();
  if (!source_->opened) fail("cannot open {}: {}", path, std::strerror(errno));
  if (source_->opened->kind == FileStatus::Kind::kFolder) fail("{} is a folder, not a file", path);
  if (source_->opened->kind != FileStatus::Kind::kRegular) fail("{} is not a regular file", path);
  const size_t size = source_->opened->size;
  if (size == 0) fail("{} is empty", path);

  if (size <= kMostCopied) {
    source_->copy.resize(size);
    const int cause = file.read_all(source_->copy, 0) ? 0 : errno;
    if (source_->changed()) fail("{} changed while it was read; open it again once it is saved", path);
    if (cause != 0) fail("cannot read {}: {}", path, std::strerror(cause));
    bytes_ = source_->copy;
    return;
  }
  MappedRange& range = *(source_->mapping = &take_mapped_range());
  char* start = map_file(file, size);
  if (start == nullptr && errno == ENOMEM)
    fail("{} has {}, {}", path, short_bytes(static_cast<double>(size)), kPastAddressSpace);
  if (start == nullptr) fail("cannot read {}: {}", path, std::strerror(errno));
  range.faulted = false;
  range.descriptor = file.get();
  range.size = size;
  range.start = start;
  bytes_ = {start, size};
  // The ends tell a file's format.
  page_in(reading == Reading::kWhole || size <= kMostPagedInAtOnce ? bytes_ : bytes_.substr(0, kEndBytes));
  page_in(bytes_.substr(size - kEndBytes));
  if (range.faulted) fail("cannot read {}; it may have changed, so open it again", path);
}

MappedFile::~MappedFile() = default;

void MappedFile::check_unchanged() const {
  if (source_->mapping == nullptr) return;
  if (source_->changed()) fail("it changed while it was read; open it again once it is saved");
  if (source_->mapping->faulted) fail("a part of it could not be read");
}

void MappedFile::note_read(const char* place) {
  constexpr uintptr_t kBlockBytes = 2 << 20;  // the most that one page fault maps
  constexpr int kMostBlocks = 16;
  const uintptr_t block = reinterpret_cast<uintptr_t>(place) / kBlockBytes;
  if (std::exchange(last_block_, block) == block || ++blocks_entered_ < kMostBlocks) return;
  blocks_entered_ = 0;
  if (source_->mapping != nullptr) release_pages(source_->mapping->start, bytes_.size());
}

}  // namespace shapescope
