#include <iostream>

#include "app/cli/program.h"
#include "core/formats/isolated_jobs.h"
#include "core/support/os/process.h"

#ifdef SHAPESCOPE_HAS_WINDOW
#include "app/window_command.h"
#endif

int main(int argc, char** argv) {
  const std::vector<std::string> words = shapescope::start_process(argc, argv);
  shapescope::serve_if_isolated(words, shapescope::isolated_jobs());
#ifdef SHAPESCOPE_HAS_WINDOW
  const shapescope::flags::Command window = shapescope::gui::window_command();
#else
  const shapescope::flags::Command window = shapescope::cli::missing_window();
#endif
  return shapescope::cli::run_program(
      words, window,
      {std::cout, std::cerr, shapescope::standard_error_is_terminal(), shapescope::standard_output_terminal()});
}
