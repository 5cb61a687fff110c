#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A file may offer several graphs to call: TFLite's signatures, Core ML's functions. A Model is one of them.
namespace shapescope {

struct Model;

// An input or output of an entry point.
struct Port {
  std::string name;    // what a caller says: "boxes"
  std::string tensor;  // its key in reports: "PartitionedCall:0"
};

struct EntryPoint {
  std::string name;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

struct EntryPoints {
  enum class Kind : uint8_t { kSignature, kFunction };
  Kind kind = Kind::kSignature;
  std::vector<EntryPoint> all;  // the default one first; empty if the file names none
  size_t chosen = 0;

  bool offers_choice() const { return all.size() > 1; }
  // Empty for the default one, as ReadOptions::entry_point has it.
  std::string choice() const { return chosen == 0 ? "" : all[chosen].name; }
};

// "signature" or "function", which is also the flag that chooses one.
std::string_view name_of(EntryPoints::Kind kind);

// The place of the one with this name. Without a name, the default one, unless it lacks some of `inputs` and another
// has them all. Throws Error for an unknown name, and where several others have the inputs.
size_t choose_entry_point(const EntryPoints& offered, std::string_view name, std::span<const std::string> inputs);

// The chosen entry point's name for an input or output, where that is not the value's own name; else empty.
std::string port_name(const Model& model, int32_t value);
// "boxes (PartitionedCall:0)", or the value's own name alone.
std::string name_with_port(const Model& model, int32_t value);

// The key of the input that the chosen entry point calls `name`; empty if there is none.
std::string input_of_port(const Model& model, std::string_view name);
// For a message about an input that the model lacks: a further sentence on which entry point has it, if any.
std::string entry_points_with_input(const Model& model, std::string_view name);

// "image, mask -> boxes, scores".
std::string ports_text(const EntryPoint& entry_point);

}  // namespace shapescope
