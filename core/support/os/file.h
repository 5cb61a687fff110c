#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Paths are plain strings, in UTF-8 on Windows, and bytes are std::string and std::string_view.
namespace shapescope {

// A whole file for reading: a copy of a small one, a mapping of a large one. Hold it only while loading. If another
// program truncates a mapped file, its bytes turn to zeros, so parse it through `read`.
class MappedFile {
 public:
  // Whoever reads in parts must follow paging.h.
  enum class Reading : uint8_t { kWhole, kInParts };

  // Throws Error for a missing, unreadable or empty file, and for anything that is no regular file.
  explicit MappedFile(const std::string& path, Reading reading = Reading::kWhole);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // The result of `parse()`. Throws Error instead of either its result or its error if the file changed meanwhile.
  template <typename Parse>
  auto read(const Parse& parse) const {
    std::optional<decltype(parse())> result;
    try {
      result.emplace(parse());
    } catch (...) {
      check_unchanged();
      throw;
    }
    check_unchanged();
    return *std::move(result);
  }

  // Pages that were read count as the process's memory, and the kernel maps their neighbours too. A reader that
  // steps over weights calls this wherever it reads, and the pages are given back every few dozen megabytes.
  void note_read(const char* place);

 private:
  struct Source;

  void check_unchanged() const;

  std::unique_ptr<Source> source_;
  std::string_view bytes_;
  uintptr_t last_block_ = 0;
  int blocks_entered_ = 0;
};

// Exactly `size` bytes at `offset`, or nothing if the file no longer has them.
std::optional<std::string> read_file_part(const std::string& path, uint64_t offset, size_t size);

// Throws Error if `path` is a folder or a read-only file, or its folder is missing.
void check_writable(const std::string& path);

// Replaces the file in one step: after a failure or a kill, the earlier contents are whole and no other file is left.
// Throws Error, also where check_writable does.
void write_file(const std::string& path, std::string_view bytes);

// A hidden name that no other writer uses.
std::string draft_path_in(const std::string& folder);

// Makes a new folder with these files, by their paths inside it: all of it, or nothing. Throws Error.
void write_folder(const std::string& path, const std::vector<std::pair<std::string, std::string>>& files);

// `relative` under `folder`, or nothing if it would leave the folder, through links included.
std::optional<std::string> path_inside(const std::string& folder, const std::string& relative);

// Where a link leads, also if nothing is there yet; any other path as it is.
std::string link_target(const std::string& path);

// In lower case and with its dot: ".png".
std::string extension_of(const std::string& path);

std::string file_name_of(const std::string& path);

std::string folder_of(const std::string& path);

}  // namespace shapescope
