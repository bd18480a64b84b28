// VTKHDF images: a dataset for each array on the points or cells, with any time steps first.
#include <algorithm>

#include "base/text.hpp"
#include "volume/readers/hdf5/hdf5_conventions.hpp"
#include "volume/readers/hdf5/hdf5_dataset.hpp"
#include "volume/readers/vtk/vtk_image.hpp"

namespace voxscope::hdf5 {
namespace {

VtkGrid grid_in(const Handle& root) {
  const auto read = [&]<std::size_t Count>(const char* name, std::array<double, Count>& into) {
    const std::vector<double> numbers = numbers_of(root, name);
    if (!numbers.empty() && numbers.size() != Count)
      refuse("its {} has {} numbers, and not {}", name, numbers.size(), Count);
    std::ranges::copy(numbers, into.begin());
  };
  VtkGrid grid{.spacing = Double3{1, 1, 1}};
  std::array<double, 6> extent{0, -1, 0, -1, 0, -1};
  read("WholeExtent", extent);
  read("Spacing", *grid.spacing);
  read("Origin", grid.origin);
  read("Direction", grid.direction);
  std::array<std::int32_t, 6> bounds{};
  for (std::size_t i = 0; i < 6; ++i) {
    if (!(std::abs(extent[i]) < INT32_MAX)) refuse("corrupt: its WholeExtent has {}", extent[i]);
    bounds[i] = static_cast<std::int32_t>(extent[i]);
  }
  grid.extent = VtkExtent::of(bounds);
  return grid;
}

/// Of a dataset: t if there are steps; z, y and x, of which any of length 1 may be left out; and c.
std::string roles_for(const PerAxis& lengths, const Int3& dims, bool has_steps) {
  std::string roles = has_steps ? "t" : "";
  for (std::size_t axis = 3; axis-- > 0;) {
    if (roles.size() < lengths.size() && lengths[roles.size()] == dims[axis]) {
      roles += axis_letters[axis];
    } else if (dims[axis] > 1) {
      return "";
    }
  }
  if (roles.size() + 1 == lengths.size()) roles += 'c';
  return roles.size() == lengths.size() ? roles : "";
}

}  // namespace

std::optional<Plan> plan_vtkhdf(hid_t file, const ReadRequest& request) {
  const Handle root = open_object(file, "/VTKHDF");
  const std::string type = attribute_of(root, "Type").text;
  if (type != "ImageData" && (!type.empty() || numbers_of(root, "WholeExtent").empty())) {
    if (type.empty() || !request.dataset.empty()) return std::nullopt;
    refuse("it is a VTK grid of the type {}, and not an image", excerpt(type));
  }
  const VtkGrid grid = grid_in(root);
  const bool has_steps = static_cast<bool>(open_object(file, "/VTKHDF/Steps"));
  std::vector<VtkArray> arrays;
  std::vector<DatasetStack> stacks;
  std::string key = request.dataset.substr(request.dataset.empty() ? 0 : 1);
  std::optional<std::size_t> named;
  for (const bool of_cells : {false, true}) {
    const std::string folder = of_cells ? "/VTKHDF/CellData/" : "/VTKHDF/PointData/";
    const Handle group = open_object(file, folder);
    for (const std::string& name : members_of(group)) {
      const Handle dataset = open_dataset(file, folder + name);
      const std::optional<Hdf5Element> element = dataset ? element_of(dataset.get()) : std::nullopt;
      if (!element) continue;
      const PerAxis lengths = lengths_of(dataset.get());
      const std::string roles = roles_for(lengths, grid.extent.dims(of_cells), has_steps);
      if (roles.empty())
        refuse("inconsistent: its array {} does not fill its extent", excerpt(name));
      if (request.dataset == folder + name) named = arrays.size();
      arrays.push_back({name, of_cells, attribute_of(group, "Scalars").text == name, element->dtype,
                        roles.ends_with('c') ? lengths.back() : 1});
      stacks.push_back(
          {.roles = roles, .levels = {{.lengths = lengths, .parts = {{folder + name}}}}});
    }
  }
  if (named) {
    arrays = {VtkArray(arrays[*named])};
    stacks = {DatasetStack(stacks[*named])};
    key = arrays[0].name;
  }
  Plan plan;
  const std::size_t chosen = describe_vtk_image(grid, arrays, key, plan.volume);
  const Int3 dims = plan.volume.layout.dims;
  const DatasetStack& stack = stacks[chosen];
  plan_stack(file, stack, 0, plan);
  if (has_steps)
    plan.volume.times.values = read_numbers(open_dataset(file, "/VTKHDF/Steps/Values"));
  // Where the dataset leaves out an axis of length 1, the later ones have moved up.
  if (plan.volume.layout.dims != dims) {
    Geometry& geometry = plan.volume.geometry;
    std::array<std::size_t, 3> order{0, 1, 2};
    std::ranges::stable_partition(order, [&](std::size_t axis) {
      return stack.roles.find(axis_letters[axis]) != std::string::npos;
    });
    const Geometry whole = geometry;
    for (std::size_t j = 0; j < 3; ++j) geometry.set_column(j, whole.column(order[j]));
  }
  return plan;
}

}  // namespace voxscope::hdf5
