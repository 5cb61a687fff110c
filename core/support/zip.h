#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct zip;

namespace shapescope {

// Whether the bytes start as a zip archive does. A damaged archive still counts.
bool is_zip(std::string_view bytes);

// A zip archive read in place: the bytes must outlive it.
class ZipArchive {
 public:
  // Throws Error if the archive is damaged.
  explicit ZipArchive(std::string_view bytes);

  // The members' paths, in the archive's order.
  std::vector<std::string> members() const;
  bool contains(const std::string& member) const;
  // The path of a file of this name: at the top, or else in a folder, as in an archive that someone packed again.
  std::optional<std::string> find_file(const std::string& name) const;
  // Throws Error if the member is missing, damaged or encrypted, or unpacks to more than `most_bytes`.
  std::string read(const std::string& member, size_t most_bytes) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace shapescope
