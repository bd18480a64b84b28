#include <voxscope/texture_unit.hpp>

int main() try {
  using namespace voxscope::texture_unit;
  const std::array<float, 2> texels{1, 2};
  const Texture texture(texels.data(), TexelType::float32, {2, 1, 1},
                        {.filter = Filter::linear, .normalized = true});
  return texture.tex3d(0.3F, 0.5F, 0.5F) == 1.1015625F ? 0 : 1;
} catch (const std::exception&) {
  return 2;
}
