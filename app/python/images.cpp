#include <cstring>

#include "app/assets.h"
#include "app/flags/pipeline_file.h"
#include "app/flags/resize_options.h"
#include "app/python/calls.h"
#include "core/report/recovery.h"
#include "core/report/resize_matches.h"
#include "core/resize/pipeline/run.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "core/tensor/npy.h"

namespace shapescope::python {
namespace {

using GivenPicture = std::variant<GivenFile, GivenArray>;

// Of an array that is H×W×C, and that outlives the image.
Image image_from(const GivenArray& array) {
  const ElementType type = element_type_of(array);
  if (!is_one_of(name_of(type), {"uint8", "uint16", "int16", "float16", "float32"}))
    fail("an image holds uint8, uint16, int16, float16 or float32, not {}", name_of(type));
  if (array.ndim() != 3) fail("an image has a height, a width and channels");
  const int64_t* sizes = array.shape_ptr();
  return Image::borrowed(array.data(), sizes[1], sizes[0], sizes[2], type);
}

nb::object numpy_image(Image image) {
  const auto kept = std::make_shared<Image>(std::move(image));
  return numpy_view(kept->data(), kept->type(), {kept->height(), kept->width(), kept->channels()}, kept);
}

nb::object resize_given(const GivenArray& array, const PythonFlags& options) {
  const flags::Arguments arguments{.options = options};
  Remarks remarks;
  const resize::Target target = flags::read_resize_target(arguments);
  const resize::Policy policy = flags::read_resize_policy(arguments, remarks.console);
  const int threads = flags::count_option(arguments, "threads", 0, 1024);
  remarks.warn();
  Image result;
  interruptibly([&](const std::stop_token& stop) {
    const Image source = image_from(array);
    result = resize::run(make_plan(policy, resize::format_of(source), target), source, {threads, stop});
  });
  return numpy_image(std::move(result));
}

preprocess::Picture picture_from(const GivenPicture& given) {
  if (const auto* array = std::get_if<GivenArray>(&given))
    return preprocess::Picture(std::make_shared<const Image>(image_from(*array)));
  const auto& [path, bytes] = std::get<GivenFile>(given);
  if (bytes) return preprocess::Picture(std::string(view_of(*bytes)));
  return preprocess::Picture::from_file(std::string(view_of(path)));
}

// The tensor, and notes on what the pipeline's text left open.
nb::tuple preprocess_given(const GivenPicture& given, const GivenFile& pipeline) {
  const auto npy = std::make_shared<std::string>();
  std::vector<std::string> notes;
  interruptibly([&](const std::stop_token& stop) {
    const preprocess::Picture picture = picture_from(given);
    const std::string name(view_of(pipeline.first));
    preprocess::ReadPipeline read = pipeline.second
                                        ? preprocess::read_pipeline(view_of(*pipeline.second), name, picture, stop)
                                        : flags::read_pipeline_file(name, picture);
    const std::shared_ptr<const Image> source = picture.decoded(read.pipeline.decoding);
    *npy = run_to_tensor(make_plan(read.pipeline, resize::format_of(*source)), *source, {.stop = stop});
    notes = std::move(read.notes);
    if (!picture.details().note.empty()) notes.push_back(picture.details().note);
  });
  const NpyHeader header = read_npy_header(*npy);
  return nb::make_tuple(numpy_view(npy->data() + header.data_offset, header.type, header.sizes, npy),
                        python_text(join(notes, "\n")));
}

Image result_from(const GivenFile& given, const preprocess::Picture& source, ImageDetails& details) {
  const ImageReadOptions options = options_for_resized(*source.decoded({}), source.details());
  const auto& [path, bytes] = given;
  return bytes ? decode_image(view_of(*bytes), &details, options)
               : read_image(std::string(view_of(path)), &details, options);
}

// The text and the JSON of `shapescope identify`, with a pipeline also where one resize explains the result.
nb::tuple identify_given(const GivenPicture& source, const GivenFile& result) {
  std::ostringstream text;
  std::ostringstream json;
  interruptibly([&](const std::stop_token& stop) {
    const preprocess::Picture picture = picture_from(source);
    ImageDetails details;
    const Image pixels = result_from(result, picture, details);
    const auto found = resize::explain_result(picture, {pixels, details}, true, stop);
    preprocess::WrittenPipeline code;
    if (found.recovery) {
      const preprocess::Pipeline& pipeline = found.recovery->pipeline;
      code = write_pipeline(pipeline, native_library(pipeline), picture, "image.png", stop);
    }
    const resize::Size to = resize::format_of(pixels).size;
    report::print_explanation_as_json(found, picture, to, code, json);
    if (found.recovery && (found.needs_pipeline || found.recovery->exact())) {
      report::print_recovery(*found.recovery, picture, code, text);
    } else if (found.resizes.swapped) {
      report::print_swap(*found.resizes.swapped, "the source", "the result", text);
    } else {
      report::print_matches(found.resizes.matches, picture.details(), to, text);
    }
  });
  return nb::make_tuple(python_text(text.view()), python_text(json.view()));
}

nb::bytes png_of(const GivenArray& array) {
  const std::string png = encode_png(image_from(array));
  return nb::bytes(png.data(), png.size());
}

nb::object sample_image(const std::string& name) {
  return numpy_image(decode_image(find_embedded(embedded_assets(), "images/" + name)));
}

}  // namespace

void define_image_functions(nb::module_& module) {
  module.def("resize", resize_given);
  module.def("preprocess", preprocess_given);
  module.def("identify", identify_given);
  module.def("png", png_of);
  module.def("sample_image", sample_image);
}

}  // namespace shapescope::python
