#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Paths are plain strings, and bytes are std::string and std::string_view.
namespace shapescope {

// A whole file mapped for reading. Hold it only while loading: exporters truncate files in place.
class MappedFile {
 public:
  // Throws Error for a missing, unreadable or empty file, and for anything that is no regular file.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Pages that were read count as the process's memory, and the kernel maps their neighbours too. A reader that
  // steps over weights calls this wherever it reads, and the pages are given back every few dozen megabytes.
  void note_read(const char* place);

 private:
  std::string_view bytes_;
  uintptr_t last_block_ = 0;
  int blocks_entered_ = 0;
};

// Exactly `size` bytes at `offset`, or nothing if the file no longer has them.
std::optional<std::string> read_file_part(const std::string& path, uint64_t offset, size_t size);

// Replaces the file in one step: after a failure or a kill, the earlier contents are whole.
void write_file(const std::string& path, std::string_view bytes);

// `relative` under `folder`, or nothing if it would leave the folder, through links included.
std::optional<std::string> path_inside(const std::string& folder, const std::string& relative);

// In lower case and with its dot: ".png".
std::string extension_of(const std::string& path);

std::string file_name_of(const std::string& path);

std::string folder_of(const std::string& path);

}  // namespace shapescope
