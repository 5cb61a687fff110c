#include "core/formats/keras/hdf5_root.h"

#include <hdf5.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "core/formats/keras/json.h"
#include "core/support/error.h"

namespace shapescope::keras {
namespace {

constexpr rlim_t kChildCpuSeconds = 3;
constexpr unsigned kChildWallSeconds = 30;
constexpr rlim_t kChildExtraBytes = rlim_t{1} << 30;
constexpr int kCancelPollMilliseconds = 50;

// Every failure in the child ends it at once, so it closes nothing.
template <typename Result>
Result or_exit(Result result) {
  if (result < 0) _exit(1);
  return result;
}

hid_t open_in_place(std::string_view bytes) {
  // The library would copy the image, weights and all. These callbacks hand it the same memory instead.
  H5FD_file_image_callbacks_t in_place{
      .image_malloc = [](size_t, H5FD_file_image_op_t, void* image) { return image; },
      .image_memcpy = [](void* to, const void*, size_t, H5FD_file_image_op_t, void*) { return to; },
      .image_realloc = [](void*, size_t, H5FD_file_image_op_t, void*) -> void* { return nullptr; },
      .image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; },
      .udata_copy = [](void* image) { return image; },
      .udata_free = [](void*) -> herr_t { return 0; },
      .udata = const_cast<char*>(bytes.data()),
  };
  const hid_t access = or_exit(H5Pcreate(H5P_FILE_ACCESS));
  or_exit(H5Pset_fapl_core(access, 1, false));
  or_exit(H5Pset_file_image_callbacks(access, &in_place));
  or_exit(H5Pset_file_image(access, in_place.udata, bytes.size()));
  // An image needs a name that no file has.
  return or_exit(H5Fopen("/dev/null/image", H5F_ACC_RDONLY, access));
}

std::string text_attribute(hid_t file, const char* name) {
  if (or_exit(H5Aexists(file, name)) == 0) return "";
  const hid_t attribute = or_exit(H5Aopen(file, name, H5P_DEFAULT));
  const hid_t type = or_exit(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(H5Aget_space(attribute)) != 1) _exit(1);
  if (or_exit(H5Tis_variable_str(type)) > 0) {
    char* text = nullptr;
    or_exit(H5Aread(attribute, type, static_cast<void*>(&text)));
    return text ? text : "";
  }
  if (H5Tget_size(type) > kMostJsonBytes) _exit(1);
  std::string text(H5Tget_size(type), '\0');
  or_exit(H5Aread(attribute, type, text.data()));
  text.resize(std::strlen(text.c_str()));
  return text;
}

void limit(int resource, rlim_t most) {
  const rlimit both{most, most};
  setrlimit(resource, &both);
}

// The answer is '0' or '1' for the weights, the version, a zero byte and the configuration.
[[noreturn]] void answer_and_exit(std::string_view bytes, int channel, rlim_t mapped_bytes) noexcept {
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_CPU, kChildCpuSeconds);
  limit(RLIMIT_AS, mapped_bytes + kChildExtraBytes);
  alarm(kChildWallSeconds);
  close(STDERR_FILENO);
  H5PLset_loading_state(0);

  const hid_t file = open_in_place(bytes);
  bool has_weights = H5Aexists(file, "layer_names") > 0;
  for (const char* group : {"model_weights", "layers", "vars"}) has_weights |= H5Lexists(file, group, H5P_DEFAULT) > 0;
  const std::string answer =
      (has_weights ? "1" : "0") + text_attribute(file, "keras_version") + '\0' + text_attribute(file, "model_config");
  for (size_t sent = 0; sent < answer.size();) {
    sent += or_exit(write(channel, answer.data() + sent, answer.size() - sent));
  }
  _exit(0);
}

// Until the child closes the channel, or the caller cancels.
std::string receive(int channel, const std::stop_token& stop) {
  std::string answer;
  std::array<char, 65536> block{};
  pollfd waiting{.fd = channel, .events = POLLIN};
  while (!stop.stop_requested()) {
    if (poll(&waiting, 1, kCancelPollMilliseconds) <= 0) continue;
    const ssize_t count = ::read(channel, block.data(), block.size());
    if (count <= 0) break;
    answer.append(block.data(), count);
  }
  return answer;
}

}  // namespace

bool is_hdf5(std::string_view bytes) { return bytes.starts_with("\x89HDF"); }

Hdf5Root read_hdf5_root(std::string_view bytes, const std::stop_token& stop) {
  rlim_t mapped_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot start the HDF5 reader: {}", std::strerror(errno));
  }
  const pid_t child = fork();
  if (child == 0) answer_and_exit(bytes, ends[1], mapped_pages * sysconf(_SC_PAGESIZE));
  const int fork_error = errno;
  close(ends[1]);
  const std::string answer = child > 0 ? receive(ends[0], stop) : "";
  close(ends[0]);
  if (child < 0) fail("cannot start the HDF5 reader: {}", std::strerror(fork_error));

  if (stop.stop_requested()) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (stop.stop_requested()) throw Cancelled();
  const size_t gap = answer.find('\0');
  if (status != 0 || gap == std::string::npos) fail("this HDF5 file is damaged or cut short");
  return {answer.substr(gap + 1), answer.substr(1, gap - 1), answer[0] == '1'};
}

}  // namespace shapescope::keras
