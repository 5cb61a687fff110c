#include "app/python/calls.h"

#include <chrono>
#include <future>
#include <thread>

#include "core/support/error.h"
#include "core/support/os/process.h"
#include "core/support/text.h"

namespace shapescope::python {

void interruptibly(const std::function<void(const std::stop_token&)>& work) {
  constexpr std::chrono::milliseconds kSignalPoll(50);
  std::packaged_task<void(std::stop_token)> task(work);
  std::future<void> done = task.get_future();
  std::jthread worker([&task](const std::stop_token& stop) { run_on_large_stack([&] { task(stop); }); });
  for (bool finished = false; !finished;) {
    {
      const nb::gil_scoped_release unlocked;
      finished = done.wait_for(kSignalPoll) == std::future_status::ready;
    }
    if (PyErr_CheckSignals() == 0) continue;
    worker.request_stop();
    {
      const nb::gil_scoped_release unlocked;
      worker.join();
    }
    throw nb::python_error();
  }
  done.get();
}

nb::str printed(const std::function<void(std::ostream&)>& print) {
  std::ostringstream out;
  interruptibly([&](const std::stop_token&) { print(out); });
  return python_text(out.view());
}

nb::str python_text(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

void Remarks::warn() const {
  constexpr std::string_view kPrefix = "note: ";
  constexpr int kUsersFrame = 2;
  for (std::string_view line : split(text.view(), '\n')) {
    if (line.starts_with(kPrefix)) line.remove_prefix(kPrefix.size());
    if (!line.empty() && PyErr_WarnEx(PyExc_UserWarning, printable(line).c_str(), kUsersFrame) != 0)
      throw nb::python_error();
  }
}

ElementType element_type_of(const GivenArray& array) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(array.dtype().code);
  if (code == Bool) return ElementType::kBool;
  const char* family = code == Int ? "int" : code == UInt ? "uint" : code == Float ? "float" : "";
  const std::optional<ElementType> type = parse_element_type(fmt::format("{}{}", family, array.dtype().bits));
  if (!type) fail("an array must hold real numbers of at most 64 bits");
  return *type;
}

nb::object numpy_view(void* elements, ElementType type, const Integers& sizes, std::shared_ptr<const void> owner) {
  using enum nb::dlpack::dtype_code;
  using Owner = std::shared_ptr<const void>;
  const nb::dlpack::dtype_code code = is_float(type) ? Float : is_unsigned(type) ? UInt : Int;
  const nb::dlpack::dtype dtype{static_cast<uint8_t>(code), static_cast<uint8_t>(bits_of(type)), 1};
  const std::vector<size_t> shape(sizes.begin(), sizes.end());
  const nb::capsule kept(new Owner(std::move(owner)), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  return nb::ndarray<nb::numpy>(elements, shape.size(), shape.data(), kept, nullptr, dtype).cast();
}

}  // namespace shapescope::python
