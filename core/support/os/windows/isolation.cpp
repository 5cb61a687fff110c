#include "core/support/os/isolation.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "core/support/error.h"
#include "core/support/os/mapping.h"
#include "core/support/os/windows/api.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

// It heads a piece of shared memory. The question follows, and then the file, unless that is on disk.
struct IsolatedRequest {
  int answer_file;
  int file_section;  // or -1
  uint64_t file_offset;
  uint64_t file_size;
  uint64_t question_size;
};

std::string isolating_program;

SECURITY_ATTRIBUTES inheritable{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};

void check_start(bool succeeded) {
  if (succeeded) return;
  note_windows_error();
  fail("cannot start a process: {}", std::strerror(errno));
}

Descriptor checked_handle(HANDLE handle) {
  check_start(handle != nullptr && handle != INVALID_HANDLE_VALUE);
  return owned_handle(handle);
}

Descriptor shared_memory_of(size_t size) {
  return checked_handle(CreateFileMappingW(INVALID_HANDLE_VALUE, &inheritable, PAGE_READWRITE,
                                           static_cast<DWORD>(size >> 32), static_cast<DWORD>(size), nullptr));
}

void fill_shared_memory(const Descriptor& memory, std::initializer_list<std::string_view> parts) {
  void* view = MapViewOfFile(handle_of(memory), FILE_MAP_WRITE, 0, 0, 0);
  check_start(view != nullptr);
  char* place = static_cast<char*>(view);
  for (const std::string_view part : parts) place += part.copy(place, part.size());
  UnmapViewOfFile(view);
}

// It stays in memory while there is room, and goes when it is closed.
Descriptor temporary_file() {
  std::array<wchar_t, MAX_PATH + 1> folder{};
  std::array<wchar_t, MAX_PATH + 1> path{};
  check_start(GetTempPathW(folder.size(), folder.data()) != 0 &&
              GetTempFileNameW(folder.data(), L"shp", 0, path.data()) != 0);
  return checked_handle(CreateFileW(path.data(), GENERIC_READ | GENERIC_WRITE, 0, &inheritable, CREATE_ALWAYS,
                                    FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr));
}

void set_job_limits(const Descriptor& job, const IsolationLimits& limits) {
  constexpr int64_t kTicksPerSecond = 10'000'000;
  constexpr uint64_t kBytesAtStart = uint64_t{256} << 20;
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION all{};
  all.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_TIME | JOB_OBJECT_LIMIT_PROCESS_MEMORY |
                                         JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                         JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  all.BasicLimitInformation.PerProcessUserTimeLimit.QuadPart = limits.cpu_seconds * kTicksPerSecond;
  all.ProcessMemoryLimit = kBytesAtStart + limits.extra_bytes;
  check_start(SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation, &all, sizeof all) != 0);
}

// It inherits these handles and no others.
Descriptor started_child(std::string_view job_name, std::vector<HANDLE> handles, const Descriptor& job) {
  const std::string program = isolating_program.empty() ? program_path() : isolating_program;
  std::wstring line = to_utf16(fmt::format("shapescope {} {} {}", kIsolatedFlag, job_name, HandleToLong(handles[0])));
  SIZE_T list_bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &list_bytes);
  std::vector<std::byte> list(list_bytes);
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup, .dwFlags = STARTF_FORCEOFFFEEDBACK},
                         .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(list.data())};
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &list_bytes);
  UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            static_cast<void*>(handles.data()), handles.size() * sizeof(HANDLE), nullptr, nullptr);
  PROCESS_INFORMATION child{};
  const bool started = CreateProcessW(windows_path(program).c_str(), line.data(), nullptr, nullptr, TRUE,
                                      EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED | DETACHED_PROCESS, nullptr,
                                      nullptr, &startup.StartupInfo, &child) != 0 ||
                       note_windows_error();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (!started) fail("cannot start {}: {}", program, std::strerror(errno));
  AssignProcessToJobObject(handle_of(job), child.hProcess);
  ResumeThread(handle_of(owned_handle(child.hThread)));
  return owned_handle(child.hProcess);
}

bool ends_well(const Descriptor& child, const IsolationLimits& limits, const std::stop_token& stop) {
  DWORD status = 1;
  const std::stop_callback cancel(stop, [&] { TerminateProcess(handle_of(child), 1); });
  if (WaitForSingleObject(handle_of(child), limits.wall_seconds * 1000) == WAIT_OBJECT_0)
    GetExitCodeProcess(handle_of(child), &status);
  else
    TerminateProcess(handle_of(child), 1);
  return status == 0;
}

const char* view_of_section(int section) {
  const void* view = MapViewOfFile(LongToHandle(section), FILE_MAP_READ, 0, 0, 0);
  if (view == nullptr) abandon_isolated_work();
  return static_cast<const char*>(view);
}

}  // namespace

std::optional<std::string> run_isolated(const IsolatedJob& job, std::string_view file, std::string_view question,
                                        const IsolationLimits& limits, const std::stop_token& stop) {
  // A large file is mostly weights that the job never reads, so it is not copied.
  const std::optional<PlaceInFile> place = place_in_mapped_file(file);
  const Descriptor section = place ? checked_handle(CreateFileMappingW(LongToHandle(place->descriptor), &inheritable,
                                                                       PAGE_READONLY, 0, 0, nullptr))
                                   : Descriptor(-1);
  const Descriptor answer = temporary_file();
  const IsolatedRequest header{answer.get(), section.get(), place ? place->offset : 0, file.size(), question.size()};
  const std::string_view copied = place ? "" : file;
  const Descriptor request = shared_memory_of(sizeof header + question.size() + copied.size());
  fill_shared_memory(request, {{reinterpret_cast<const char*>(&header), sizeof header}, question, copied});

  std::vector<HANDLE> handles{handle_of(request), handle_of(answer)};
  if (place) handles.push_back(handle_of(section));
  const Descriptor limited = checked_handle(CreateJobObjectW(nullptr, nullptr));
  set_job_limits(limited, limits);
  const bool answered = ends_well(started_child(job.name, handles, limited), limits, stop);
  if (stop.stop_requested()) throw Cancelled();
  const std::optional<FileStatus> written = answered ? answer.status() : std::nullopt;
  if (!written) return std::nullopt;
  std::string bytes(written->size, '\0');
  return answer.read_all(bytes, 0) ? std::optional(std::move(bytes)) : std::nullopt;
}

void abandon_isolated_work() { std::_Exit(1); }

void isolate_in_program(std::string path) { isolating_program = std::move(path); }

void serve_if_isolated(std::span<const std::string> words, std::span<const IsolatedJob> jobs) {
  if (words.size() != 3 || words[0] != kIsolatedFlag) return;
  // A crash is an answer, and needs no dialog.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS*) -> LONG { abandon_isolated_work(); });
  const auto job = ranges::find(jobs, words[1], &IsolatedJob::name);
  if (job == jobs.end()) abandon_isolated_work();
  const char* sent = view_of_section(static_cast<int>(parse_integer(words[2]).value_or(0)));
  IsolatedRequest header{};
  std::memcpy(&header, sent, sizeof header);
  const std::string_view question(sent + sizeof header, header.question_size);
  const char* file = header.file_section < 0 ? question.data() + question.size()
                                             : view_of_section(header.file_section) + header.file_offset;
  try {
    const std::string answer = job->answer({.bytes = {file, header.file_size}}, question);
    std::_Exit(Descriptor(header.answer_file).write_all(answer) ? 0 : 1);
  } catch (...) {
    abandon_isolated_work();
  }
}

}  // namespace shapescope
