#include "volume/readers/raw/typed_values.hpp"

#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

TEST(TypedValues, LinesOrBracketsGiveTheShape) {
  for (const char* text : {"1 2\n3 4\n\n5 6\n7 8\n", "\r\n1,\t2\r\n3, 4\r\n\r\n\r\n5 6;7 8",
                           "[[[1., 2.], [3., 4.]], [[5., 6.],\n [7., 8.]]]",
                           "{{{1.0f, 2.f}, {3, 4}}, {{5, 6}, {7, +8e0}}};"}) {
    EXPECT_EQ(read_typed_values(text, DType::uint8, 1),
              (InlineVolume{
                  .dims = {2, 2, 2}, .dtype = DType::uint8, .values = {1, 2, 3, 4, 5, 6, 7, 8}}))
        << text;
  }
  const Volume pairs =
      open({.values = read_typed_values("{1, 2}, {3, 4}\n{5, 6}, {7, 8}", DType::float32, 2)});
  EXPECT_EQ(pairs.layout.dims, (Int3{2, 2, 1}));
  EXPECT_THAT(values_of(pairs.view(0, 1)), ElementsAre(2, 4, 6, 8));
}

TEST(TypedValues, WhatIsWrongIsNamed) {
  const auto problem = [](const char* text, DType dtype, int components = 1) {
    return refusal([&] { read_typed_values(text, dtype, components); });
  };
  EXPECT_EQ(problem("1 2\n3", DType::float32), "row 2 has 1 numbers, and the first has 2");
  EXPECT_THAT(problem("1\n2\n\n3", DType::float32), HasSubstr("slice 2"));
  EXPECT_THAT(problem("1 x", DType::float32), HasSubstr("\"x\""));
  EXPECT_THAT(problem("1 2 3", DType::float32, 2), HasSubstr("texels of 2"));
  for (const char* text : {"256", "-1", "0.5", "1e30"})
    EXPECT_THAT(problem(text, DType::uint8), HasSubstr("does not fit in uint8"));
  EXPECT_THAT(problem("70000", DType::float16), HasSubstr("does not fit"));
}

}  // namespace
}  // namespace voxscope::test
