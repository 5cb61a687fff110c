#include "app/gui/shapes/diagrams/diagrams.h"

namespace shapescope::gui::shapes {
namespace {

class NoDiagrams : public Diagrams {
 public:
  void draw_cells(const Document& /*document*/, LayerId /*layer*/) override {}
  void draw_receptive_field(const Document& /*document*/, LayerId /*layer*/) override {}
};

}  // namespace

std::unique_ptr<Diagrams> make_diagrams() { return std::make_unique<NoDiagrams>(); }

}  // namespace shapescope::gui::shapes
