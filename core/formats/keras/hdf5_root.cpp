#include "core/formats/keras/hdf5_root.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>
#include <unordered_map>

#include "core/formats/keras/json.h"
#include "core/support/error.h"
#include "core/support/os/process.h"
#include "core/support/text.h"

namespace shapescope::keras {
namespace {

constexpr IsolationLimits kHdf5Limits{.cpu_seconds = 3, .wall_seconds = 30, .extra_bytes = uint64_t{1} << 30};

// Every failure in the child ends it at once, so it closes nothing.
template <typename Result>
Result or_exit(Result result) {
  if (result < 0) abandon_isolated_work();
  return result;
}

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

// Empty if there is no such attribute, or if it holds no text.
std::vector<std::string> texts_attribute(hid_t file, const char* name) {
  if (or_exit(H5Aexists(file, name)) == 0) return {};
  const hid_t attribute = or_exit(H5Aopen(file, name, H5P_DEFAULT));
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

std::string text_attribute(hid_t file, const char* name) {
  std::vector<std::string> texts = texts_attribute(file, name);
  return texts.empty() ? "" : std::move(texts[0]);
}

// '0' or '1' for the weights, the version, a zero byte and the configuration.
std::string describe_root(hid_t file) {
  bool has_weights = H5Aexists(file, "layer_names") > 0;
  for (const char* group : {"model_weights", "layers", "vars"}) has_weights |= H5Lexists(file, group, H5P_DEFAULT) > 0;
  return (has_weights ? "1" : "0") + text_attribute(file, "keras_version") + '\0' +
         text_attribute(file, "model_config");
}

std::string stored_type_name(hid_t type) {
  const size_t bits = 8 * H5Tget_size(type);
  if (H5Tget_class(type) == H5T_FLOAT) return fmt::format("float{}", bits);
  if (H5Tget_class(type) == H5T_INTEGER)
    return fmt::format("{}int{}", H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "", bits);
  // HDF5 has no such type, so Keras stores its bytes.
  return H5Tget_class(type) == H5T_OPAQUE && bits == 16 ? "bfloat16" : "";
}

herr_t note_dataset(hid_t group, const char* path, const H5L_info_t* link, void* found) {
  if (link->type != H5L_TYPE_HARD) return 0;
  const hid_t object = or_exit(H5Oopen(group, path, H5P_DEFAULT));
  if (H5Iget_type(object) == H5I_DATASET) {
    const hid_t properties = or_exit(H5Dget_create_plist(object));
    // The shape of a virtual dataset may come from other files.
    if (H5Pget_layout(properties) == H5D_VIRTUAL) abandon_isolated_work();
    const hid_t space = or_exit(H5Dget_space(object));
    const hid_t type = or_exit(H5Dget_type(object));
    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    const int rank = or_exit(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
    static_cast<std::vector<StoredWeight>*>(found)->push_back(
        {path, element_type_named(stored_type_name(type)), Integers(sizes.begin(), sizes.begin() + rank)});
    H5Tclose(type);
    H5Sclose(space);
    H5Pclose(properties);
  }
  return H5Oclose(object);
}

// For each weight its path, its type and its sizes, each ended by a zero byte.
std::string describe_weights(hid_t file) {
  hid_t root = file;
  if (H5L_info_t link; H5Lget_info(file, "model_weights", &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD)
    root = or_exit(H5Gopen2(file, "model_weights", H5P_DEFAULT));
  std::vector<StoredWeight> weights;
  or_exit(H5Lvisit(root, H5_INDEX_NAME, H5_ITER_INC, note_dataset, &weights));

  std::unordered_map<std::string, size_t> places;
  for (const std::string& layer : texts_attribute(root, "layer_names"))
    places.emplace(layer.substr(0, layer.find('/')), places.size());
  const auto top_of = [](const StoredWeight& weight) { return weight.path.substr(0, weight.path.find('/')); };
  std::erase_if(weights, [&](const StoredWeight& weight) {
    return !places.contains(top_of(weight)) && is_one_of(top_of(weight), {"optimizer", "optimizer_weights", "metrics"});
  });
  // By name, a bias would come before its kernel.
  std::ranges::sort(weights, {}, [&](const StoredWeight& weight) {
    const auto place = places.find(top_of(weight));
    return std::tuple(place == places.end() ? places.size() : place->second,
                      weight.path.substr(0, weight.path.rfind('/')), mentions(weight.path, "bias"), weight.path);
  });
  std::string answer;
  for (const StoredWeight& weight : weights) {
    answer += fmt::format("{1}{0}{2}{0}", '\0', weight.path, name_of(weight.type));
    for (const int64_t size : weight.sizes) answer += fmt::format("{} ", size);
    answer += '\0';
  }
  return answer;
}

std::string ask_child(std::string_view bytes, std::string (*question)(hid_t file), const std::stop_token& stop) {
  const auto ask = [&] {
    H5PLset_loading_state(0);
    return question(open_in_place(bytes));
  };
  std::optional<std::string> answer = run_isolated(ask, kHdf5Limits, stop);
  if (!answer) fail("this HDF5 file is damaged or cut short");
  return *std::move(answer);
}

}  // namespace

bool is_hdf5(std::string_view bytes) { return bytes.starts_with("\x89HDF"); }

Hdf5Root read_hdf5_root(std::string_view bytes, const std::stop_token& stop) {
  const std::string answer = ask_child(bytes, describe_root, stop);
  const size_t gap = answer.find('\0');
  if (gap == std::string::npos) fail("this HDF5 file is damaged or cut short");
  return {answer.substr(gap + 1), answer.substr(1, gap - 1), answer[0] == '1'};
}

std::vector<StoredWeight> list_hdf5_weights(std::string_view bytes, const std::stop_token& stop) {
  const std::string answer = ask_child(bytes, describe_weights, stop);
  const std::vector<std::string_view> fields = split(answer, '\0');
  std::vector<StoredWeight> weights;
  for (size_t i = 0; i + 2 < fields.size(); i += 3) {
    StoredWeight& weight =
        weights.emplace_back(StoredWeight{std::string(fields[i]), element_type_named(fields[i + 1])});
    for (const std::string_view size : split(fields[i + 2], ' ')) {
      if (const std::optional<int64_t> number = parse_integer(size)) weight.sizes.push_back(*number);
    }
    if (std::ranges::any_of(weight.sizes, [](int64_t size) { return size < 0; })) fail("this HDF5 file is damaged");
  }
  return weights;
}

}  // namespace shapescope::keras
