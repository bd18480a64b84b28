#include "volume/readers/vtk/pvd.hpp"

#include <pugixml.hpp>

#include <cmath>

#include "base/text.hpp"

namespace voxscope {

Series read_pvd(const Path& path) {
  const MappedFile file(path);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(file.data(), file.text().size());
  // A solver may close the list only when it ends.
  if (!parsed && parsed.status != pugi::status_end_element_mismatch)
    refuse("truncated or corrupt XML: {} at byte {}", parsed.description(), parsed.offset);
  Series series{.name = path.filename()};
  std::optional<std::string> first_part;
  for (const pugi::xml_node entry :
       document.child("VTKFile").child("Collection").children("DataSet")) {
    const std::string part = entry.attribute("part").as_string("0");
    if (!first_part) first_part = part;
    if (part != *first_part) {
      if (series.notices.empty())
        series.notices.warn(Code::left_out, "It lists several parts, and only part {} is shown.",
                            excerpt(*first_part));
      continue;
    }
    Step& step = series.steps.emplace_back();
    // With a folder before it, no name can pass for a URL.
    step.file =
        (path.has_parent_path() ? path.parent_path() : ".") / entry.attribute("file").value();
    if (const pugi::xml_attribute time = entry.attribute("timestep")) {
      step.time = decimal_in(time.value(), "timestep");
      if (!std::isfinite(*step.time)) refuse("it has the timestep {}", *step.time);
    }
  }
  if (series.steps.empty()) refuse("it lists no file");
  std::ranges::stable_sort(series.steps, {}, &Step::time);
  for (std::size_t i = 0; i < series.steps.size(); ++i)
    series.steps[i].number = static_cast<double>(i);
  return series;
}

}  // namespace voxscope
