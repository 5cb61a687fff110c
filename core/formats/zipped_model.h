#pragma once

#include "core/support/zip.h"

namespace shapescope {

// A model is unpacked into memory, without the files of weights beside it. docs/limits.md states these for users.
inline constexpr size_t kMaxZippedModelBytes = size_t{2} << 30;
inline constexpr int kMaxZipNesting = 3;

// The path of the only model in an archive whose bytes are `bytes`. Nothing if the archive is itself a Keras or DL4J
// model, which its reader opens. Throws Error, naming what is there, if it holds several models or none.
std::optional<std::string> find_zipped_model(const ZipArchive& archive, std::string_view bytes);

}  // namespace shapescope
