#include <ostream>

#include "app/cli/command.h"
#include "core/formats/onnx/onnx.h"

namespace shapescope::cli {
namespace {

int run_operators(const Arguments&, const Console& console) {
  constexpr size_t kLineWidth = 110;
  console.out << "# ONNX operators\n\nThis page is the output of `shapescope operators`. Each operator is read at "
                 "every opset.\n";
  for (const auto& [domain, names] : onnx::known_operators()) {
    console.out << "\n## " << domain << " (" << names.size() << ")\n\n";
    size_t column = 0;
    for (size_t i = 0; i < names.size(); ++i) {
      const bool wraps = column + names[i].size() > kLineWidth;
      console.out << (i == 0 ? "" : wraps ? ",\n" : ", ") << names[i];
      column = (wraps ? 0 : column) + names[i].size() + 2;
    }
    console.out << '\n';
  }
  return kExitFine;
}

}  // namespace

Command operators_command() {
  return {"operators", "", "List the ONNX operators that have a shape rule, as Markdown", 0, 0, {}, run_operators};
}

}  // namespace shapescope::cli
