// OME-TIFF: XML that says which page, of which file, is which plane of which image.
#include <pugixml.hpp>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/tiff/tiff_stack.hpp"

namespace voxscope {
namespace {

using Node = pugi::xml_node;

constexpr std::int64_t most_planes = 1 << 22;

/// Whatever their namespace's prefix.
std::vector<Node> children(Node parent, std::string_view name) {
  std::vector<Node> found;
  for (const Node child : parent.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

Node child(Node parent, std::string_view name) {
  const std::vector<Node> found = children(parent, name);
  return found.empty() ? Node() : found[0];
}

std::int64_t number(Node node, const char* name, std::int64_t otherwise, std::int64_t least) {
  const pugi::xml_attribute attribute = node.attribute(name);
  if (attribute.empty()) return otherwise;
  const auto value = parse_number<std::int32_t>(attribute.value());
  if (!value || *value < least)
    refuse("its OME-XML gives {} for {}", excerpt(attribute.value()), name);
  return *value;
}

bool mentions_ome(std::string_view text) {
  return text.find("<OME") != std::string_view::npos || text.find(":OME") != std::string_view::npos;
}

class Metadata {
 public:
  Metadata(const Path& file, std::string_view description) : file_(file) {
    parse(description);
    own_id_ = root().attribute("UUID").value();
    // All files of a set but one may only point to the XML.
    const std::string_view name = child(root(), "BinaryOnly").attribute("MetadataFile").value();
    if (name.empty()) return;
    companion = file.parent_path() / name;
    try {
      const auto bytes = map_file(companion);
      allow_work_on(bytes->size());
      parse(looks_like_tiff(bytes->text()) ? TiffFile(companion).list_pages()[0].description
                                           : bytes->text());
    } catch (const InputError& error) {
      refuse("its metadata file {}: {}", companion.filename().string(), error.what());
    }
  }

  [[nodiscard]] Node root() const { return child(document_, "OME"); }

  [[nodiscard]] std::vector<Node> images() const {
    std::vector<Node> found = children(root(), "Image");
    std::erase_if(found, [](Node image) { return child(image, "Pixels").empty(); });
    return found;
  }

  /// The file is known by its UUID, so it may have been renamed.
  [[nodiscard]] Path file_of(Node tiff_data) const {
    const Node id = child(tiff_data, "UUID");
    const std::string_view name = id.attribute("FileName").value();
    const bool is_own = !own_id_.empty() && trimmed(id.child_value()) == own_id_;
    return name.empty() || is_own ? file_ : file_.parent_path() / name;
  }

  Path companion;

 private:
  void parse(std::string_view xml) {
    const pugi::xml_parse_result parsed = document_.load_buffer(xml.data(), xml.size());
    if (!parsed) refuse("its OME-XML is corrupt: {}", parsed.description());
  }

  Path file_;
  std::string own_id_;
  pugi::xml_document document_;
};

/// The stage's position at each plane of the first time point and channel, by its z.
std::map<std::int64_t, double> stage_positions(Node pixels, char letter, Volume& volume) {
  const std::string key = fmt::format("Position{}", letter);
  std::map<std::int64_t, double> positions;
  for (const Node plane : children(pixels, "Plane")) {
    const pugi::xml_attribute position = plane.attribute(key.c_str());
    if (position.empty() || number(plane, "TheT", 0, 0) + number(plane, "TheC", 0, 0) > 0) continue;
    // The schema's default is no length, but writers that leave it out mean the pixels' unit.
    const std::string unit = plane.attribute((key + "Unit").c_str()).value();
    const auto ratio = unit_ratio(unit == "reference frame" ? "" : unit, volume.geometry.unit);
    if (ratio) positions[number(plane, "TheZ", 0, 0)] = decimal_in(position.value(), key) * *ratio;
  }
  return positions;
}

void read_geometry(Node pixels, Volume& volume) {
  dvec3 spacing{1, 1, 1};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string key = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    const std::string_view size = pixels.attribute(key.c_str()).value();
    if (size.empty()) continue;
    const char* unit = pixels.attribute((key + "Unit").c_str()).as_string("um");
    if (volume.geometry.unit.empty()) volume.geometry.unit = standard_unit(unit);
    spacing[axis] = in_unit_of(volume, std::abs(decimal_in(size, key)), unit);
    volume.geometry = Geometry::of_spacing(to_array(spacing), volume.geometry.unit);
  }
  if (!volume.geometry.is_known()) return;
  dvec3 origin{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::map<std::int64_t, double> positions = stage_positions(pixels, "XYZ"[axis], volume);
    if (positions.empty()) continue;
    const auto [first, start] = *positions.begin();
    const auto [last, end] = *positions.rbegin();
    if (axis == 2 && end != start) {
      const double step = (end - start) / static_cast<double>(last - first);
      const bool is_stated = !pixels.attribute("PhysicalSizeZ").empty();
      spacing[2] = is_stated ? std::copysign(spacing[2], step) : step;
    }
    origin[axis] = start - (axis == 2 ? static_cast<double>(first) * spacing[2] : 0);
    place_on_grid(volume, spacing, origin);
  }
}

/// Those of each time point's first plane, or else even ones.
Times times_of_planes(Node pixels) {
  const std::int64_t count = pixels.attribute("SizeT").as_llong();
  std::map<std::int64_t, double> found;
  Times times;
  for (const Node plane : children(pixels, "Plane")) {
    const auto time = parse_number<double>(plane.attribute("DeltaT").value());
    if (!time || plane.attribute("TheZ").as_llong() != 0 || plane.attribute("TheC").as_llong() != 0)
      continue;
    found[plane.attribute("TheT").as_llong()] = *time;
    times.unit = time_unit(plane.attribute("DeltaTUnit").as_string("s"));
  }
  for (const auto& [point, time] : found) times.values.push_back(time);
  if (count > 1 && std::ssize(found) == count) return times;
  return Times::evenly(count, 0, pixels.attribute("TimeIncrement").as_double(),
                       time_unit(pixels.attribute("TimeIncrementUnit").as_string("s")));
}

void read_channels(Node pixels, Volume& volume) {
  for (const Node node : children(pixels, "Channel")) {
    Channel& channel = volume.channels.emplace_back(
        node.attribute("Name").as_string(node.attribute("Fluor").value()));
    // RGBA, from the highest byte down. White is the schema's default, and so says nothing.
    const auto rgb = static_cast<std::uint32_t>(node.attribute("Color").as_llong(-1)) >> 8;
    if (rgb != 0xFFFFFF && rgb != 0) channel.colour = colour_of(rgb);
  }
}

/// Finds the page for each plane of one image.
class ImageReader {
 public:
  ImageReader(const Metadata& metadata, Node pixels, const ReadRequest& request, TiffStack& stack)
      : metadata_(&metadata), pixels_(pixels), request_(&request), stack_(&stack) {}

  /// `skipped` planes come before this image's, if it does not say where its own are.
  void read(TiffFile& file, const std::vector<TiffPage>& pages, std::int64_t skipped) {
    listings_[file.path()] = pages;
    const std::vector<Node> runs = children(pixels_, "TiffData");
    const Path first_file = metadata_->file_of(child(pixels_, "TiffData"));
    const TiffPage& first =
        page_at(first_file, runs.empty() ? skipped : number(runs[0], "IFD", 0, 0));
    stack_->shape = first.shape;
    stack_->details =
        first_file == file.path() ? file.details(first) : TiffFile(first_file).details(first);
    read_axes();
    const std::int64_t planes = stack_->wanted_pages();
    if (planes > most_planes) refuse("it is over the limit of {} planes", most_planes);
    stack_->pages.resize(static_cast<std::size_t>(planes));
    if (runs.empty()) assign(file.path(), skipped, 0, planes);
    for (const Node run : runs) read_run(run, planes);

    const auto absent = std::ranges::count(stack_->pages, 0, &PageInFile::directory);
    if (absent == planes) refuse("its OME-XML names no page for this image");
    if (absent == 0) return;
    stack_->volume.notices.warn(
        Code::missing_data,
        "{} of its {} planes were never recorded. They show zeros, which are not data.", absent,
        planes);
  }

 private:
  void read_axes() {
    order_ = lower_case(pixels_.attribute("DimensionOrder").as_string("XYCZT"));
    if (!order_.starts_with("xy") ||
        !std::ranges::is_permutation(order_, std::string_view("xyczt")))
      refuse("its OME-XML has the dimension order {}", excerpt(order_));
    order_ = {order_.rbegin(), order_.rend() - 2};
    // SizeC counts the samples of RGB pages too.
    sizes_ = {
        {'z', number(pixels_, "SizeZ", 1, 1)},
        {'c', std::max<std::int64_t>(1, number(pixels_, "SizeC", 1, 1) / stack_->shape.samples)},
        {'t', number(pixels_, "SizeT", 1, 1)}};
    stack_->set_axes(order_, sizes_['z'], sizes_['c'], sizes_['t']);
  }

  void read_run(Node run, std::int64_t planes) {
    const std::map<char, const char*> names{{'z', "FirstZ"}, {'c', "FirstC"}, {'t', "FirstT"}};
    std::int64_t plane = 0;
    for (const char role : order_) {
      const std::int64_t index = number(run, names.at(role), 0, 0);
      if (index >= sizes_[role])
        refuse("inconsistent: its OME-XML has {} {}, of {}", names.at(role), index, sizes_[role]);
      plane = plane * sizes_[role] + index;
    }
    const Path file = metadata_->file_of(run);
    const std::int64_t usual = run.attribute("IFD").empty() ? std::ssize(listing(file)) : 1;
    const std::int64_t count = number(run, "PlaneCount", number(run, "NumPlanes", usual, 0), 0);
    assign(file, number(run, "IFD", 0, 0), plane, std::min(count, planes - plane));
  }

  void assign(const Path& file, std::int64_t first_page, std::int64_t plane, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      const TiffPage& page = page_at(file, first_page + i);
      if (page.shape != stack_->shape) refuse("inconsistent: its planes differ in size or type");
      stack_->pages[static_cast<std::size_t>(plane + i)] = {file, page.directory};
    }
  }

  const std::vector<TiffPage>& listing(const Path& file) {
    if (listings_.contains(file)) return listings_[file];
    std::error_code absent;
    if (!exists(file, absent))
      refuse("it is one of a set, of which {} is missing", file.filename().string());
    std::vector<TiffPage>& pages = listings_[file];
    pages = naming_file(file, *request_, [&] { return TiffFile(file).list_pages(); });
    // Each file may repeat all of the XML.
    for (TiffPage& page : pages) std::string().swap(page.description);
    return pages;
  }

  const TiffPage& page_at(const Path& file, std::int64_t index) {
    const std::vector<TiffPage>& pages = listing(file);
    naming_file(file, *request_, [&] {
      if (index >= std::ssize(pages)) {
        refuse(
            "truncated or one of a set: its description needs page {}, but it has {}. For a "
            "set with a slice in each file, open the folder",
            index + 1, pages.size());
      }
      const std::string& problem = pages[static_cast<std::size_t>(index)].problem;
      if (!problem.empty()) throw InputError(problem);
    });
    return pages[static_cast<std::size_t>(index)];
  }

  const Metadata* metadata_;
  Node pixels_;
  const ReadRequest* request_;
  TiffStack* stack_;
  std::string order_;  ///< Slowest first.
  std::map<char, std::int64_t> sizes_;
  std::map<Path, std::vector<TiffPage>> listings_;
};

Choice choice_for(Node image, std::size_t index) {
  const Node pixels = child(image, "Pixels");
  const auto size = [&](const char* name) { return number(pixels, name, 1, 1); };
  const std::string name = image.attribute("Name").value();
  return {std::to_string(index),
          fmt::format("{}{}{} {}", name, name.empty() ? "" : ", ",
                      dims_text({size("SizeX"), size("SizeY"), size("SizeZ")}),
                      pixels.attribute("Type").value())};
}

}  // namespace

std::optional<TiffStack> read_ome(TiffFile& file, const std::vector<TiffPage>& pages,
                                  const ReadRequest& request, OtherFiles others) {
  const std::string& description = pages[0].description;
  if (!trimmed(description).ends_with('>') && !description.starts_with('<')) return std::nullopt;
  if (!mentions_ome(description)) return std::nullopt;
  const Metadata metadata(file.path(), description);
  const std::vector<Node> images = metadata.images();
  if (images.empty()) return std::nullopt;

  TiffStack stack;
  if (others == OtherFiles::ignore && pages.size() == 1) {
    if (!pages[0].problem.empty()) throw InputError(pages[0].problem);
    stack = {.shape = pages[0].shape,
             .details = file.details(pages[0]),
             .pages = {{file.path(), pages[0].directory}}};
    read_geometry(child(images[0], "Pixels"), stack.volume);
    return stack;
  }
  // Of a set with a file for each position, the image to show is the one in this file.
  const auto is_here = [&](Node image) {
    return metadata.file_of(child(child(image, "Pixels"), "TiffData")) == file.path();
  };
  const auto usual =
      static_cast<std::size_t>(std::ranges::find_if(images, is_here) - images.begin());
  for (std::size_t i = 0; i < images.size(); ++i)
    stack.volume.choices.push_back(choice_for(images[i], i));
  const std::size_t chosen =
      choose_or(usual % images.size(), stack.volume, request.dataset, "images");

  std::int64_t skipped = 0;
  for (std::size_t i = 0; i < chosen; ++i) {
    const auto size = [&](const char* name) {
      return number(child(images[i], "Pixels"), name, 1, 1);
    };
    const std::int64_t channels = std::max<std::int64_t>(1, size("SizeC") / pages[0].shape.samples);
    skipped = checked_sum({skipped, checked_product({size("SizeZ"), channels, size("SizeT")})});
  }
  const Node pixels = child(images[chosen], "Pixels");
  ImageReader(metadata, pixels, request, stack).read(file, pages, skipped);
  read_geometry(pixels, stack.volume);
  stack.volume.times = times_of_planes(pixels);
  read_channels(pixels, stack.volume);
  if (!metadata.companion.empty()) stack.volume.files.push_back(metadata.companion);
  if (description.find("<ModuloAlong") != std::string::npos) {
    stack.volume.notices.warn(
        Code::axes,
        "It has further axes (OME Modulo), which are run together with z, time or the channels.");
  }
  const auto is_page = [](const TiffPage& page) { return !page.is_thumbnail; };
  const std::int64_t listed = std::ranges::count_if(pages, is_page);
  if (images.size() == 1 && stack.wanted_pages() < listed) {
    stack.volume.notices.warn(Code::left_out,
                              "Its description covers {} of its {} pages; the rest are ignored.",
                              stack.wanted_pages(), listed);
  }
  return stack;
}

bool is_whole_ome_set(const Path& file, std::string_view description) try {
  if (!mentions_ome(description)) return false;
  const Metadata metadata(file, description);
  bool spans_files = false;
  for (const Node image : metadata.images()) {
    for (const Node run : children(child(image, "Pixels"), "TiffData")) {
      std::error_code absent;
      if (!exists(metadata.file_of(run), absent)) return false;
      spans_files |= metadata.file_of(run) != file;
    }
  }
  return spans_files;
} catch (const InputError&) {
  return false;
}

}  // namespace voxscope
