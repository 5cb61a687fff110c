#pragma once

#include <functional>
#include <string>
#include <vector>

namespace shapescope {

// A function of a shared library, which is loaded if need be and then stays. Null if either is missing.
void* load_function(const char* library, const char* name);

// Call it first in main(). Returns the command line after the program's name, in UTF-8. From then on, std::cout and
// std::cerr take UTF-8, and a write past the limit on file sizes fails with an error instead of ending the process.
std::vector<std::string> start_process(int count, char** words);

// Runs `work` with the 8 MB of stack that the limits on nesting count on, and waits for it. A new thread has far less
// on macOS, and in Python on Windows. `work` must not throw.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace shapescope
