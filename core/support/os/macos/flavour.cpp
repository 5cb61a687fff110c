#include "core/support/os/unix/flavour.h"

#include <crt_externs.h>
#include <fcntl.h>
#include <mach/mach.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>

namespace shapescope {

Descriptor unnamed_file_in(const std::string& /*folder*/) { return Descriptor(-1); }

bool give_name(const Descriptor& /*unnamed*/, const std::string& /*path*/) { return false; }

Descriptor scratch_file() {
  std::string path = std::filesystem::temp_directory_path() / "shapescope-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file >= 0) unlink(path.c_str());
  return Descriptor(file);
}

bool make_channel(std::array<int, 2>& ends) {
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return false;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return true;
}

uint64_t mapped_bytes() {
  mach_task_basic_info task{};
  mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
  task_info(mach_task_self(), MACH_TASK_BASIC_INFO, reinterpret_cast<task_info_t>(&task), &count);
  return task.virtual_size;
}

char** environment() { return *_NSGetEnviron(); }

}  // namespace shapescope
