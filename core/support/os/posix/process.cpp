#include "core/support/os/process.h"

#include <dlfcn.h>
#include <pthread.h>

#include <csignal>
#include <ios>

#include "core/support/os/system.h"

namespace shapescope {

void* load_function(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY);
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

std::vector<std::string> start_process(int count, char** words) {
  std::ios::sync_with_stdio(false);
  std::signal(SIGXFSZ, SIG_IGN);
  return {words + 1, words + count};
}

void run_on_large_stack(const std::function<void()>& work) {
  if constexpr (kSystem != System::kMacos) return work();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{8} << 20);
  const auto start = [](void* given) -> void* {
    (*static_cast<const std::function<void()>*>(given))();
    return nullptr;
  };
  pthread_t thread{};
  const int cause = pthread_create(&thread, &attributes, start, const_cast<std::function<void()>*>(&work));
  pthread_attr_destroy(&attributes);
  if (cause != 0) return work();
  pthread_join(thread, nullptr);
}

}  // namespace shapescope
