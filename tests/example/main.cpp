// Usage: example MODEL IMAGE. Resizes the image as Pillow would, and asks what the model makes of that size.
#include <shapescope.h>

#include <iostream>

int main(int argc, char** argv) try {
  using namespace shapescope;
  if (argc != 3) fail("usage: example MODEL IMAGE");

  const Image photograph = read_image(argv[2]);
  const resize::Policy policy = resize::parse_preset("pillow:bicubic").policy;
  const resize::Plan plan = resize::make_plan(policy, resize::format_of(photograph), resize::Size{96, 64});
  const Image resized = resize::run(plan, photograph);
  std::cout << "resized by " << resize::identify(photograph, resized).front().preset << '\n';

  const std::shared_ptr<const Model> model = read_model(argv[1]);
  Bindings bindings;
  bind_input(bindings, *model, fmt::format("1,{},{},{}", resized.channels(), resized.height(), resized.width()));
  const Inference inference = infer(model, bindings);
  for (const Diagnostic& diagnostic : inference.diagnostics) std::cout << diagnostic.message << '\n';
  for (const ValueId output : model->main().outputs) {
    std::cout << model->values[output].name << ": " << shape_text(inference.tensor(output)) << '\n';
  }
  return inference.has_error() ? 1 : 0;
} catch (const shapescope::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
