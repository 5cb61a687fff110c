// Several threads use one Model and one Inference at once. ThreadSanitizer fails the run if any of them writes to
// either.
#include <chrono>
#include <future>
#include <iostream>

#include "core/analysis/accepts.h"
#include "core/analysis/cost.h"
#include "core/graph/builder.h"
#include "core/ops/derivation.h"
#include "core/ops/pattern.h"

namespace shapescope {
namespace {

constexpr int kThreads = 4;

// Takes N×C×H×W and a table. Its demands are those that tempt inference and the analyses to write to a symbol.
struct Demanding {
  static constexpr OperationKind kKind{"Demanding", Family::kOther, "Passes its input on."};

  void infer(Derivation& why) const {
    const Shape& image = why.shape(0, 4);
    why.require(at_least(why.size({1, 0}), image[1]), "the table needs a row for each channel");
    // This is about H alone only once N is taken to be positive, so accepted_sizes has to solve it, by trying ranges.
    why.require(either(equal(image[0], 0), at_least(image[2] * image[2], 100)), "the image is too low");
    why.require(at_least(image[3], 8), "the image is too narrow");
    why.output().keep_all(0);
    why.multiply_adds_per_output(image[3]);
  }
  void fields(Fields&) {}
};

std::shared_ptr<const Model> make_model() {
  ModelBuilder builder("test");
  const ValueId image = builder.add_input("image", {ElementType::kFloat32, parse_shape_spec("N,C,H,W")});
  const ValueId table = builder.add_constant("table", {ElementType::kFloat32, Shape{Dim::unknown()}});
  const ValueId checked = builder.add_value("checked");
  const ValueId halved = builder.add_value("halved");
  builder.add_step(builder.add_layer("check", "Demanding", {image, table}, {checked}), Demanding{});
  builder.add_step(builder.add_layer("halve", "Halve", {checked}, {halved}),
                   Pattern{.function = "halve", .signature = "[N, C, H, W] -> [N, C, H, W // 2]"});
  builder.add_output(halved);
  return builder.finish();
}

Inference infer_with_channels(const std::shared_ptr<const Model>& model, int64_t channels) {
  return infer(model, {.symbols = {{"C", Range::exactly(channels)}}});
}

void expect(bool holds, std::string_view what) {
  if (!holds) fail("expected {}", what);
}

void read_ranges(const Inference& inference) {
  const Shape& halved = *inference.tensor(inference.model->find_value("halved")).shape;
  expect(range_of(halved[0]) == Range{1, kNoGreatest}, "N from 1 on");
  expect(range_of(halved[2]) == Range{1, kNoGreatest}, "H from 1 on");
  expect(prove(at_least(halved[3], 4)) == Truth::kYes, "W // 2 from 4 on");
}

void use(const Inference& shared, int thread) {
  read_ranges(shared);
  expect(accepted_sizes(shared).find("H")->words == "H is 10 or more", "H to be accepted from 10 on");
  expect(explain(shared, shared.model->find_layer("check")).at(0).narration.demands.size() == 2, "two known demands");
  expect(to_string(costs_of(shared).total.multiply_adds) == "3*H*N*W*W", "3*H*N*W*W multiply-adds");
  read_ranges(infer_with_channels(shared.model, 4 + thread));
  read_ranges(shared);
}

void run() {
  const std::shared_ptr<const Model> model = make_model();
  const Inference shared = infer_with_channels(model, 3);
  const Dim& rows = model->values[model->find_value("table")].constant->shape->front();
  const Dim& height = shared.size({model->find_value("image"), 2});

  std::vector<std::future<void>> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread)
    threads.push_back(std::async(std::launch::async, use, std::cref(shared), thread));
  // This thread reads meanwhile, as the window does. It copies no Dim: to ThreadSanitizer, reference counts put threads
  // in order, and that would hide a race.
  bool unchanged = true;
  for (std::future<void>& thread : threads) {
    do {
      unchanged = range_of(rows) == Range{} && unchanged;
      unchanged = range_of(height) == Range{1, kNoGreatest} && unchanged;
    } while (thread.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready);
    thread.get();
  }
  expect(unchanged && range_of(rows) == Range{}, "the model and the inference to keep their ranges");
}

}  // namespace
}  // namespace shapescope

int main() {
  try {
    shapescope::run();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
