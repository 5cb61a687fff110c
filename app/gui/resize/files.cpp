#include <filesystem>

#include "app/gui/resize/panels.h"
#include "app/gui/ui/paint.h"
#include "app/gui/ui/ui.h"
#include "core/figures/sheet/sheet.h"
#include "core/image/image_file.h"
#include "core/resize/pipeline/run.h"
#include "core/support/os/file.h"
#include "core/support/text.h"

namespace shapescope::gui::resizing {
namespace {

// "cat-pillow-bilinear"
std::string suggested_stem(const compare::SourceImage& source, const std::string& detail) {
  std::string stem;
  for (const char letter : lower_case(std::filesystem::path(source.name).stem().string() + ' ' + detail)) {
    if (std::string_view(" ,:/\\").find(letter) == std::string_view::npos) {
      stem += letter;
    } else if (!stem.ends_with('-')) {
      stem += '-';
    }
  }
  return stem;
}

void save_sheet(const PanelContext& context) {
  context.host.send(SaveFile{
      .title = "Save the comparison sheet, as .png, .svg or .pdf",
      .suggested_name = suggested_stem(*context.study().source, "comparison") + ".png",
      .make_bytes =
          [study = context.study(), part = context.view_state.visible_part, maps = context.bench.setup().difference,
           palette = ui::drawing_palette()](const std::string& path) {
            const compare::Comparisons comparisons =
                study.comparisons ? *study.comparisons
                                  : compare::compare_all(*study.source, study.results, study.reference, maps);
            const figures::SheetOptions options{.part = part, .columns = study.is_grid ? compare::kGridColumns : 0};
            return figures::encode_sheet(
                path, figures::comparison_sheet(*study.source, study.results, comparisons, palette, options));
          },
      .name_chooses_format = true});
}

}  // namespace

void save_result(const PanelContext& context) {
  const compare::Result& result = context.study().results[context.bench.selected()];
  if (!result.image) return;
  const ElementType type = result.run ? result.run->plan.type : result.image->type();
  const bool fits_png = result.image->channels() <= 4 && (type == ElementType::kUint8 || type == ElementType::kUint16);
  const auto note = std::make_shared<std::string>();
  context.host.send(SaveFile{
      .title = fits_png ? "Save the result" : fmt::format("Save the result: .npy keeps its {} values", name_of(type)),
      .suggested_name =
          suggested_stem(*context.study().source, compare::label_of(result.candidate)) + (fits_png ? ".png" : ".npy"),
      .make_bytes =
          [image = result.image, run = result.run, details = context.study().source->details,
           note](const std::string& path) {
            if (run && extension_of(path) == ".npy") return encode_tensor(run->plan, *image);
            EncodedImage encoded = encode_image(path, *image, details.channel_axis, details.order);
            *note = encoded.note;
            return std::move(encoded.bytes);
          },
      .loss = [note] { return *note; },
      .name_chooses_format = true});
}

void choose_resized_image(PanelContext& context) {
  context.ask([&host = context.host](Workbench& bench) {
    host.send(ChooseFile{"Identify: an image or a tensor that was made from the source",
                         [&bench](const std::string& path) { bench.identify({path}); }});
  });
}

void draw_file_items(PanelContext& context) {
  const ui::Disabled disabled(context.bench.study() == nullptr);
  if (ui::menu_item("Save the result…", "The selected pane's pixels, as an image or .npy",
                    {.icon = ui::Icon::kSave, .note = "Ctrl+Shift+S"})) {
    save_result(context);
  }
  if (ui::menu_item("Save a comparison sheet…", "Every pane with its label and measures, as far as it is zoomed in",
                    {.icon = ui::Icon::kGridView})) {
    save_sheet(context);
  }
}

}  // namespace shapescope::gui::resizing
