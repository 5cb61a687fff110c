// shapescope.com. A shell waits only for a console program, and prefers .com to .exe. So this one stands in for
// shapescope.exe when a command is typed, and that needs no console behind its window.
#include <windows.h>

#include <array>
#include <cwchar>

int main() {
  constexpr int kBadUsage = 2;
  static std::array<wchar_t, 32768> program;
  const DWORD length = GetModuleFileNameW(nullptr, program.data(), program.size());
  std::wcscpy(&program[length - 3], L"exe");

  STARTUPINFOW startup{.cb = sizeof startup,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION child{};
  if (CreateProcessW(program.data(), GetCommandLineW(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup,
                     &child) == 0) {
    constexpr char kComplaint[] = "shapescope: shapescope.exe must be in the same folder as shapescope.com\n";
    DWORD written = 0;
    WriteFile(startup.hStdError, kComplaint, sizeof kComplaint - 1, &written, nullptr);
    return kBadUsage;
  }
  // The program does not outlive this one, however that ends.
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  HANDLE job = CreateJobObjectW(nullptr, nullptr);
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject(job, child.hProcess);

  DWORD status = kBadUsage;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  return static_cast<int>(status);
}
