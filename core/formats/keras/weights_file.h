#pragma once

#include "core/formats/keras/stored_weights.h"
#include "core/formats/read_model.h"

// Finds the weights in each kind of container. The results refer to the file and the options.
namespace shapescope::keras {

StoredWeights weights_in_hdf5(std::string_view bytes, const std::stop_token& stop);
StoredWeights weights_in_archive(std::string_view bytes, const std::stop_token& stop);
// Beside the config.json of an archive that was unpacked, or saved as a folder.
StoredWeights weights_beside(const std::string& configuration_path, const std::stop_token& stop);
// TensorFlow.js lists them in its model.json.
StoredWeights weights_in_manifest(Json manifest);

// For a file without a configuration: a layer for each weight, and no inputs or outputs.
std::shared_ptr<const Model> model_of_weights(std::string_view bytes, const ReadOptions& options);

}  // namespace shapescope::keras
