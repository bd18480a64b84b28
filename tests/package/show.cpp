// show.cpp [PICTURE]: shows a volume from the host, updates it, and ends before its window does.
#include <voxscope/show.hpp>

int main(int argc, char** argv) {
  std::array<float, 24> values{};
  std::iota(values.begin(), values.end(), 0.0F);
  const std::array<unsigned char, 24> mask{1, 2};
  bool is_shown = voxscope::show("density", values.data(), {4, 3, 2});
  voxscope::ShowOptions as_labels;
  as_labels.labels = true;
  is_shown &= voxscope::show("mask", mask.data(), {4, 3, 2}, as_labels);
  for (float& value : values) value += 100;
  voxscope::ShowOptions look;
  look.contrast = {{0.5, 150}};
  look.colour_map = "viridis";
  look.look = R"({"contrast": {"inverted": true}})";
  look.time = 0.25;
  is_shown &=
      voxscope::show("density", values.data(), {4, 3, 2}, look) && !voxscope::first_bad_update();
  if (argc > 1) is_shown &= voxscope::screenshot(argv[1]);
  return is_shown && !voxscope::show("nothing", values.data(), {4, 0, 2}) ? 0 : 1;
}
