#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include <optional>
#include "app/gui/shell/source.h"
#include "app/gui/ui/notice.h"
#include "core/graph/bindings.h"
#include "core/tensor/element_type.h"

// What menus, keys and tabs ask of the window and of each other.
namespace shapescope::gui {

// Images go to the Resize tab and models to Shapes; exactly two models are also compared.
struct OpenFiles {
  std::vector<std::string> paths;
  std::optional<float> dropped_at_x;
};

struct OpenModel {
  Source source;
  std::optional<float> dropped_at_x;  // only if it was dropped alone
  bool is_compared = false;           // CompareModels follows
};

// Opens the model in the Shapes tab at these sizes, with the layer selected.
struct ShowLayer {
  Source source;
  Bindings bindings;
  std::string layer;
};

struct OpenImage {
  Source source;
};

// An image or an array that was dropped alone. Only the tab in front is asked; if it declines, OpenImage follows.
struct DropImage {
  Source source;
};

// Any other file that was dropped. Only the tab in front is asked; if it declines, OpenModel follows.
struct DropFile {
  std::string path;
};

// Runs a model that is open in the Shapes tab.
struct FeedModel {
  Source model;
  std::string input;
  Source file;
};

struct OpenResizeLayers {
  struct Layer {
    std::string label;
    std::string preset;
    // 0 unless the layer is given scales, which may place its samples differently from sizes.
    double scale_x = 0;
    double scale_y = 0;
  };
  std::vector<Layer> layers;
  // 0 where the model leaves a size open.
  int64_t input_width = 0;
  int64_t input_height = 0;
  int64_t output_width = 0;
  int64_t output_height = 0;
  bool on_integers = false;  // whether a layer resizes whole numbers, as in a quantized model
  // How many times larger the output is, for sizes that are open; 0 if that is not known either.
  double growth_x = 0;
  double growth_y = 0;
};

struct OpenInLayouts {
  std::vector<int64_t> shape;
  ElementType type = ElementType::kFloat32;
  std::string from;  // the layout that `shape` is in; empty if unknown
  std::string to;    // empty keeps the tab's own choice
};

struct CompareModels {
  Source a;
  Source b;
};

// Asks for what to open, and sends OpenFiles.
struct Browse {};

// Asks for a file with the dialog.
struct ChooseFile {
  std::string title;
  std::function<void(const std::string& path)> chosen;
};

// Asks for a name with the dialog, then writes the file.
struct SaveFile {
  std::string title;
  std::string suggested_name;  // its extension is added to a name typed without one
  // Runs in the background, so it must own what it reads. May throw Error.
  std::function<std::string(const std::string& path)> make_bytes;
  // Optional, and asked once the file is written: what its format could not hold, if anything.
  std::function<std::string()> loss;
  std::string path;  // if given, no name is asked for
  std::function<void(const std::string& path)> saved;
  bool name_chooses_format = false;  // so that even a download asks for one
};

// The same for a new folder. A browser downloads it as a zip archive.
struct SaveFolder {
  std::string title;
  std::string suggested_name;
  // Paths in the folder, and contents.
  std::function<std::vector<std::pair<std::string, std::string>>()> make_files;
};

// Asks before work is lost.
struct Confirm {
  std::string warning;
  std::string button;
  std::function<void()> confirmed;
};

struct NewNetwork {};

// Send it once a file has been read.
struct RememberFile {
  Source source;
};

struct ShowMessage {
  std::string text;
  ui::Tone tone = ui::Tone::kError;
};

struct ShowTab {
  std::string name;
};

struct ShowHelp {};

struct ShowStartPage {};

struct Quit {};

using Request = std::variant<OpenFiles, OpenModel, ShowLayer, OpenImage, DropImage, DropFile, FeedModel,
                             OpenResizeLayers, OpenInLayouts, CompareModels, Browse, ChooseFile, SaveFile, SaveFolder,
                             RememberFile, ShowMessage, ShowTab, ShowHelp, ShowStartPage, Confirm, NewNetwork, Quit>;

// For std::visit.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace shapescope::gui
