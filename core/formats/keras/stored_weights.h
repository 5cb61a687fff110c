#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "core/formats/keras/hdf5_root.h"
#include "core/formats/keras/json.h"

namespace shapescope::keras {

// Where a layer stands in the configuration, which tells where its weights are stored.
struct LayerPlace {
  Json entry;
  Json siblings;                      // the list that holds the entry; null for the layer in a wrapper
  const LayerPlace* outer = nullptr;  // the nested model or the wrapper around it
};

// The weight whose shape tells what width a layer was built for.
struct WidthWeight {
  static constexpr int64_t kWidth = -1;
  static constexpr int64_t kAnySize = 0;

  Integers sizes;
  int64_t groups = 1;     // each of which has the width that the weight shows
  std::string_view part;  // of a layer with several kernels: "query", or the name of a cell
};

// The shapes of the weights in a file. They are listed when first asked for, which most models never do.
class StoredWeights {
 public:
  // .h5 files and TensorFlow.js go by the layers' names. A .keras archive numbers the layers of each class.
  enum class Naming : uint8_t { kByName, kByClass };
  using Source = std::function<std::vector<StoredWeight>()>;

  StoredWeights() = default;
  StoredWeights(Naming naming, Source source) : naming_(naming), source_(std::move(source)) {}

  // The floating-point weights, with paths that start inside the layer.
  std::vector<StoredWeight> of_layer(const LayerPlace& place);
  // 0 unless some weight fits the kernel, and all that do agree.
  int64_t width_of(const LayerPlace& place, const WidthWeight& kernel);
  // Why they could not be listed; empty if they could, or if nothing asked.
  const std::string& failure() const { return failure_; }

 private:
  void load();
  std::string path_by_class(const LayerPlace& place);
  std::vector<StoredWeight> under(const std::string& group) const;

  Naming naming_ = Naming::kByName;
  Source source_;
  std::string failure_;
  std::map<std::string, StoredWeight> weights_;   // by path, in the spelling that is looked up
  std::unordered_map<const void*, int> numbers_;  // of entries, among their siblings of the same class
};

}  // namespace shapescope::keras
