#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "python/native/bindings.hpp"
#include "voxscope/texture_unit.hpp"

namespace voxscope::python {
namespace {

using namespace texture_unit;

using Texels = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
/// A row has the bits of an Arguments.
using Calls = nb::ndarray<const std::uint32_t, nb::shape<-1, 5>, nb::c_contig, nb::device::cpu>;
using Results = nb::ndarray<std::uint32_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

Arguments call_in(const Calls& calls, std::size_t row) {
  std::array<std::uint32_t, 5> bits{};
  std::copy_n(calls.data() + bits.size() * row, bits.size(), bits.begin());
  return std::bit_cast<Arguments>(bits);
}

std::vector<const void*> addresses_of(const std::vector<Texels>& levels) {
  std::vector<const void*> addresses(levels.size());
  std::ranges::transform(levels, addresses.begin(), [](const Texels& it) { return it.data(); });
  return addresses;
}

/// voxscope/_texture.py has checked the shapes.
class Model {
 public:
  Model(const Resource& resource, std::vector<Texels> levels, const Descriptor& descriptor)
      : resource_(resource),
        read_mode_(descriptor.read_mode),
        levels_(std::move(levels)),
        texture_(resource, addresses_of(levels_), descriptor) {}

  void sample(const Calls& calls, int component, const Results& results) const {
    std::uint32_t* next = results.data();
    for (std::size_t row = 0; row < calls.shape(0); ++row) {
      const Arguments call = call_in(calls, row);
      if (resource_.kind == Kind::gather) {
        next = std::ranges::copy(texture_.explain(call, component).results, next).out;
        continue;
      }
      for (int channel = 0; channel < resource_.channels; ++channel)
        *next++ = texture_.explain(call, channel).results[0];
    }
  }

  [[nodiscard]] nb::tuple explain(const Calls& calls, int channel) const {
    const FetchTrace fetch = texture_.explain(call_in(calls, 0), channel);
    nb::list axes;
    nb::list texels;
    for (unsigned i = 0; i < fetch.level_count; ++i) {
      const FetchTrace::Level& level = fetch.levels[i];
      for (unsigned axis = 0; axis < coordinate_count(resource_.kind); ++axis) {
        const AxisTrace& it = level.steps.axes[axis];
        axes.append(nb::make_tuple(level.level, axis, static_cast<int>(it.mode), it.position,
                                   it.requested, it.texel, it.fraction));
      }
      for (unsigned corner = 0; corner < 8; ++corner) {
        if (!level.steps.uses(corner)) continue;
        texels.append(nb::make_tuple(
            level.level, level.steps.index(corner), level.steps.weights[corner],
            result_value(result_type(resource_.type, read_mode_),
                         read_texel(resource_.type, read_mode_, level.steps.texels[corner]))));
      }
    }
    return nb::make_tuple(axes, texels);
  }

 private:
  Resource resource_;
  ReadMode read_mode_;
  std::vector<Texels> levels_;
  Texture texture_;
};

/// Enumerations come as their numbers.
void make_model(Model* place, std::vector<Texels> levels, std::string_view kind_name, int type,
                const Extent& extent, int channels, int filter, const std::array<int, 3>& address,
                bool normalized, int read_mode, const std::array<float, 4>& border, int mip_filter,
                float lod_bias, const std::array<float, 2>& lod_clamp) {
  const auto names = enum_names(Kind{});
  const auto kind = std::ranges::find(names, kind_name) - names.begin();
  if (kind == std::ssize(names)) throw nb::value_error("there is no such kind of texture");
  const Resource resource{static_cast<Kind>(kind), static_cast<TexelType>(type), extent, channels,
                          static_cast<int>(levels.size())};
  new (place) Model(resource, std::move(levels),
                    {.filter = static_cast<Filter>(filter),
                     .address = {static_cast<Address>(address[0]), static_cast<Address>(address[1]),
                                 static_cast<Address>(address[2])},
                     .normalized = normalized,
                     .read_mode = static_cast<ReadMode>(read_mode),
                     .border = border[0],
                     .other_borders = {border[1], border[2], border[3]},
                     .mip_filter = static_cast<Filter>(mip_filter),
                     .mip_bias = lod_bias,
                     .min_level = lod_clamp[0],
                     .max_level = lod_clamp[1]});
}

}  // namespace

void bind_texture(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Model>(module, "Model")
      .def("__init__", make_model, "levels"_a, "kind"_a, "type"_a, "extent"_a, "channels"_a,
           "filter"_a, "address"_a, "normalized"_a, "read_mode"_a, "border"_a, "mip_filter"_a,
           "lod_bias"_a, "lod_clamp"_a)
      .def("sample", &Model::sample, nb::call_guard<nb::gil_scoped_release>())
      .def("explain", &Model::explain);
}

}  // namespace voxscope::python
