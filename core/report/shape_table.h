#pragma once

#include <iosfwd>

#include "core/graph/inference.h"

namespace shapescope::report {

struct ReportOptions {
  bool summary = false;
  std::string layout;  // adds each layer's stored shape in this layout
};

// What `shapescope shapes` prints.
void print_shapes(std::ostream& out, const Inference& inference, const ReportOptions& options = {});
void print_shapes_csv(std::ostream& out, const Inference& inference, const ReportOptions& options);
void print_shapes_markdown(std::ostream& out, const Inference& inference, const ReportOptions& options);
void print_shapes_json(std::ostream& out, const Inference& inference, const ReportOptions& options);

}  // namespace shapescope::report
