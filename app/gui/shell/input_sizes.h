#pragma once

#include <set>

#include "core/analysis/roles.h"

// The input sizes that a user can set, and what setting them does to the bindings.
namespace shapescope::gui {

// By place among a model's inputs.
using InputRoles = std::vector<std::vector<AxisRole>>;
InputRoles roles_of_inputs(const Model& model, const AxisRoles& roles);

// A symbol, at the first axis where it stands, or an axis of fixed size.
struct SizeControl {
  AxisRef axis;
  AxisRole role = AxisRole::kNone;
  std::string symbol;          // empty for a fixed size
  std::string letter;          // for the role: N, C, H, W and so on; empty if that is not known
  std::string label;           // the symbol, or the letter, or "axis 2"
  std::optional<Range> bound;  // nothing while it is open

  bool is_number() const { return bound && bound->single(); }
};

// In the order of the inputs. Only the first few inputs have controls for their fixed sizes.
std::vector<SizeControl> size_controls(const Model& model, const InputRoles& input_roles, const Bindings& bindings);

std::set<std::string> symbols_of_inputs(const Model& model, const Bindings& bindings);

// Nothing opens a symbol again, and gives a fixed size the file's value.
Bindings with_size(Bindings bindings, const Model& model, const SizeControl& control, std::optional<Range> size);
// Nothing gives it the file's shape.
Bindings with_shape(Bindings bindings, const Model& model, ValueId input, std::optional<ShapeSpec> shape);
// For a model that was read again: what names an input or a symbol that is still there.
Bindings carried_bindings(Bindings bindings, const Model& model);

// A field for an input's whole shape. Returns the new bindings when one is typed.
std::optional<Bindings> shape_field(std::string_view name, const Model& model, const Bindings& bindings, ValueId input);

}  // namespace shapescope::gui
