#include "core/formats/keras/hdf5_file.h"

#include <cstring>

#include "core/formats/isolated_jobs.h"
#include "core/formats/keras/json.h"
#include "core/support/error.h"

namespace shapescope::keras {
namespace {

hid_t open_in_place(std::string_view bytes) {
  // The library would copy the image, weights and all. These callbacks hand it the same memory instead.
  H5FD_file_image_callbacks_t in_place{
      .image_malloc = [](size_t, H5FD_file_image_op_t, void* image) { return image; },
      .image_memcpy = [](void* to, const void*, size_t, H5FD_file_image_op_t, void*) { return to; },
      .image_realloc = [](void*, size_t, H5FD_file_image_op_t, void*) -> void* { return nullptr; },
      .image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; },
      .udata_copy = [](void* image) { return image; },
      .udata_free = [](void*) -> herr_t { return 0; },
      .udata = const_cast<char*>(bytes.data()),
  };
  const hid_t access = or_exit(H5Pcreate(H5P_FILE_ACCESS));
  or_exit(H5Pset_fapl_core(access, 1, false));
  or_exit(H5Pset_file_image_callbacks(access, &in_place));
  or_exit(H5Pset_file_image(access, in_place.udata, bytes.size()));
  // An image needs a name that no file has.
  return or_exit(H5Fopen("/dev/null/image", H5F_ACC_RDONLY, access));
}

std::string answer_hdf5_question(const JobFile& given, std::string_view question) {
  H5PLset_loading_state(0);
  const hid_t file =
      given.path != nullptr ? or_exit(H5Fopen(given.path, H5F_ACC_RDONLY, H5P_DEFAULT)) : open_in_place(given.bytes);
  const auto kind = static_cast<Hdf5Question>(question.at(0));
  if (kind == Hdf5Question::kRoot) return describe_root(file);
  if (kind == Hdf5Question::kWeights) return describe_weights(file);
  return gather_datasets(file, question.substr(1));
}

constexpr IsolatedJob kHdf5Job{"hdf5", answer_hdf5_question};

}  // namespace

std::string ask_hdf5_child(std::string_view bytes, Hdf5Question question, const std::stop_token& stop,
                           std::string_view details, uint64_t answer_bytes) {
  const auto more_seconds = static_cast<unsigned>(answer_bytes >> 24);
  const IsolationLimits limits{.cpu_seconds = 3 + more_seconds,
                               .wall_seconds = 30 + 10 * more_seconds,
                               .extra_bytes = (uint64_t{1} << 30) + 2 * answer_bytes};
  std::optional<std::string> answer =
      run_isolated(kHdf5Job, bytes, static_cast<char>(question) + std::string(details), limits, stop);
  if (!answer) fail("this HDF5 file is damaged or cut short");
  return *std::move(answer);
}

std::vector<std::string> texts_attribute(hid_t object, const std::string& name) {
  if (or_exit(H5Aexists(object, name.c_str())) == 0) return {};
  const hid_t attribute = or_exit(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  const hid_t type = or_exit(H5Aget_type(attribute));
  const size_t count = or_exit(H5Sget_simple_extent_npoints(H5Aget_space(attribute)));
  if (H5Tget_class(type) != H5T_STRING || count == 0) return {};
  const size_t size = H5Tget_size(type);
  if (size > kMostJsonBytes / count) abandon_isolated_work();
  std::vector<std::string> texts;
  texts.reserve(count);
  if (or_exit(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(count);
    or_exit(H5Aread(attribute, type, static_cast<void*>(pointers.data())));
    for (const char* text : pointers) texts.emplace_back(text ? text : "");
    return texts;
  }
  std::string all(size * count, '\0');
  or_exit(H5Aread(attribute, type, all.data()));
  for (size_t i = 0; i < count; ++i) texts.emplace_back(&all[i * size], strnlen(&all[i * size], size));
  return texts;
}

}  // namespace shapescope::keras

std::span<const shapescope::IsolatedJob> shapescope::isolated_jobs() { return {&keras::kHdf5Job, 1}; }
