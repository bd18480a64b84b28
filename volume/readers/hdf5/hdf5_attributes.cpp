#include "volume/readers/hdf5/hdf5_attributes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "volume/readers/hdf5/hdf5_filters.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope::hdf5 {
namespace {

struct OpenAttribute {
  OpenAttribute(const Handle& object, const char* name) {
    if (!object || H5Aexists(object.get(), name) <= 0) return;
    handle = Handle(check(H5Aopen(object.get(), name, H5P_DEFAULT)));
    type = Handle(check(H5Aget_type(handle.get())));
    kind = H5Tget_class(type.get());
    const Handle space(check(H5Aget_space(handle.get())));
    count = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space.get())));
  }

  Handle handle;
  Handle type;
  H5T_class_t kind = H5T_NO_CLASS;
  std::size_t count = 0;
};

std::vector<std::string> untrimmed_texts(const OpenAttribute& attribute) {
  const auto& [handle, type, kind, count] = attribute;
  std::vector<std::string> values;
  if (count == 0 || kind != H5T_STRING) return values;
  if (H5Tis_variable_str(type.get()) > 0) {
    std::vector<char*> pointers(count);
    check(H5Aread(handle.get(), type.get(), static_cast<void*>(pointers.data())));
    for (char* pointer : pointers) {
      const Owned<char, H5free_memory> text(pointer);
      values.emplace_back(text ? text.get() : "");
    }
    return values;
  }
  const std::size_t size = H5Tget_size(type.get());
  std::string all(count * size, '\0');
  check(H5Aread(handle.get(), type.get(), all.data()));
  for (std::size_t i = 0; i < count; ++i) values.push_back(all.substr(i * size, size));
  return values;
}

}  // namespace

Handle open_object(hid_t parent, const std::string& path) {
  allow_work_on(0);
  return Handle(H5Oopen(parent, path.c_str(), H5P_DEFAULT));
}

Attribute attribute_of(const Handle& object, const char* name) {
  const OpenAttribute opened(object, name);
  Attribute attribute{.is_float = opened.kind == H5T_FLOAT};
  attribute.text = trimmed(fmt::format("{}", fmt::join(untrimmed_texts(opened), "")));
  if (opened.count == 0 || (opened.kind != H5T_FLOAT && opened.kind != H5T_INTEGER))
    return attribute;
  attribute.numbers.resize(opened.count);
  check(H5Aread(opened.handle.get(), H5T_NATIVE_LDOUBLE, attribute.numbers.data()));
  return attribute;
}

std::vector<std::string> texts_of(const Handle& object, const char* name) {
  std::vector<std::string> texts = untrimmed_texts({object, name});
  for (std::string& text : texts) text = std::string(trimmed(text));
  return texts;
}

std::vector<double> numbers_of(const Handle& object, const char* name) {
  const std::vector<long double> numbers = attribute_of(object, name).numbers;
  return {numbers.begin(), numbers.end()};
}

std::vector<std::string> members_of(const Handle& group) {
  std::vector<std::string> names;
  if (!group || H5Iget_type(group.get()) != H5I_GROUP) return names;
  allow_work_on(static_cast<std::int64_t>(file_size(file_of(group.get()))));
  check(H5Literate2(
      group.get(), H5_INDEX_NAME, H5_ITER_INC, nullptr,
      [](hid_t /*group*/, const char* name, const H5L_info2_t* /*link*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
      },
      &names));
  std::ranges::sort(names, is_naturally_before);
  return names;
}

std::vector<double> read_numbers(const Handle& dataset) {
  if (!dataset || H5Iget_type(dataset.get()) != H5I_DATASET) return {};
  const H5T_class_t kind = H5Tget_class(Handle(check(H5Dget_type(dataset.get()))).get());
  const std::int64_t count = product_of(lengths_of(dataset.get()));
  if ((kind != H5T_FLOAT && kind != H5T_INTEGER) || count < 1 || count > max_axis_length) return {};
  register_filters();
  std::vector<double> values(static_cast<std::size_t>(count));
  check(H5Dread(dataset.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

}  // namespace voxscope::hdf5
