#include "app/web/chosen_files.h"

#include <filesystem>

#include "app/gui/lessons/lesson.h"
#include "core/formats/model_path.h"
#include "core/image/image_file.h"
#include "core/support/os/file.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::web {
namespace {

// The files of a folder that is not itself a model, and else the path.
void add_candidates(const std::string& path, int depth, std::vector<std::string>& candidates) {
  constexpr int kDeepest = 2;
  namespace fs = std::filesystem;
  if (!fs::is_directory(path) || file_that_holds_model(path) != path) return candidates.push_back(path);
  if (depth == kDeepest) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (!entry.path().filename().string().starts_with('.'))
      add_candidates(entry.path().string(), depth + 1, candidates);
  }
}

// Raw weights can start with any bytes, and a README quotes code.
bool is_companion_by_name(const std::string& path) {
  const std::string extension = extension_of(path);
  return extension.ends_with("data") || extension.starts_with(".data-") || extension == ".md";
}

// Of what is found, only the highest rank is opened.
enum class Rank : uint8_t { kNothing, kImage, kWeights, kIndexOfWeights, kCode, kModel, kLesson };

Rank rank_of(const std::string& path) {
  if (is_companion_by_name(path)) return Rank::kNothing;
  if (gui::is_lesson_file(path)) return Rank::kLesson;
  if (is_image_file(path)) return Rank::kImage;
  const ModelFileKind kind = kind_of_model_file(path);
  if (kind == ModelFileKind::kOther) return Rank::kNothing;
  if (kind == ModelFileKind::kWeights) return extension_of(path) == ".json" ? Rank::kIndexOfWeights : Rank::kWeights;
  if (lower_case(path).ends_with(".weights.h5") || extension_of(path) == ".index") return Rank::kWeights;
  return extension_of(path) == ".py" ? Rank::kCode : Rank::kModel;
}

}  // namespace

std::vector<std::string> meant_among(const std::vector<std::string>& paths) {
  constexpr size_t kMostLookedAt = 500;
  constexpr size_t kMostOpened = 8;
  std::vector<std::string> candidates;
  for (const std::string& path : paths) add_candidates(path, 0, candidates);
  if (candidates.size() == 1) return candidates;
  const bool is_from_folder = candidates != paths;
  if (is_from_folder) ranges::sort(candidates);
  candidates.resize(std::min(candidates.size(), kMostLookedAt));

  std::vector<Rank> ranks;
  ranks.reserve(candidates.size());
  for (const std::string& path : candidates) ranks.push_back(rank_of(path));
  Rank best = Rank::kNothing;
  for (const Rank rank : ranks) best = std::max(best, rank);
  std::vector<std::string> meant;
  for (size_t i = 0; i < candidates.size() && meant.size() < kMostOpened && best != Rank::kNothing; ++i) {
    // Whoever picks an image or a network's code beside a model means both.
    const bool is_picked = !is_from_folder && (ranks[i] == Rank::kImage || ranks[i] == Rank::kCode);
    if (ranks[i] == best || is_picked) meant.push_back(candidates[i]);
  }
  return meant.empty() ? paths : meant;
}

}  // namespace shapescope::web
