// Tables of names that come with a volume: inside its header, or beside it.
#include <pugixml.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "volume/labels/tables.hpp"
#include "volume/readers/reader.hpp"

namespace voxscope {
namespace {

/// Of those whose name has no part that the volume's lacks, the one with most parts.
std::optional<Path> bids_table_in(const Path& folder, const std::vector<std::string_view>& parts) {
  std::optional<Path> best;
  std::size_t most = 0;
  for (const Path& file : may_read(folder) ? files_in(folder) : std::vector<Path>()) {
    const std::string stem = file.stem();
    const std::vector<std::string_view> own = words(stem, "_");
    if (file.extension() == ".tsv" && own.size() > most && own.back() == "dseg" &&
        std::ranges::all_of(own, [&](auto part) { return std::ranges::count(parts, part) > 0; })) {
      best = file;
      most = own.size();
    }
  }
  return best;
}

/// Folders above the volume's own count only inside a dataset, whose top has a description.
std::optional<Path> bids_table_for(const Path& file, const std::vector<std::string_view>& parts) {
  constexpr int most_levels = 4;
  Path folder = absolute(file).lexically_normal().parent_path();
  std::optional<Path> found = bids_table_in(folder, parts);
  if (found) return found;
  std::vector<Path> above;
  for (std::error_code absent; !exists(folder / "dataset_description.json", absent);) {
    if (above.size() == most_levels) return std::nullopt;
    folder = above.emplace_back(folder.parent_path());
  }
  for (auto next = above.begin(); !found && next != above.end(); ++next)
    found = bids_table_in(*next, parts);
  return found;
}

}  // namespace

void read_caret_labels(std::string_view xml, Volume& volume) {
  if (!holds_any(xml.substr(0, 512), {"<CaretExtension"})) return;
  xml = trimmed(xml);
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(xml.data(), xml.size()); !parsed) {
    volume.notices.warn(Code::labels,
                        "The XML in its header, which may name its labels, is corrupt: {}.",
                        parsed.description());
    return;
  }
  const pugi::xml_node table =
      document.child("CaretExtension").child("VolumeInformation").child("LabelTable");
  for (const pugi::xml_node node : table.children("Label")) {
    const auto label = parse_number<std::int64_t>(node.attribute("Key").value());
    if (!label) continue;
    LabelEntry& entry = volume.segments.table[*label] = {std::string(trimmed(node.child_value()))};
    const auto share = [&](const char* name) { return node.attribute(name).as_float(); };
    if (!node.attribute("Red").empty())
      entry.colour = {share("Red"), share("Green"), share("Blue")};
    volume.meaning = Meaning::labels;
  }
}

void read_bids_table(const Path& file, Volume& volume) {
  const std::string name = file.filename();
  const std::vector<std::string_view> parts =
      words(std::string_view(name).substr(0, name.find('.')), "_");
  if (parts.empty() || parts.back() != "dseg") return;
  volume.meaning = Meaning::labels;
  const std::optional<Path> table = bids_table_for(file, parts);
  if (!table) return;
  volume.files.push_back(*table);
  try {
    volume.segments.table = parse_label_table(MappedFile(*table).text());
  } catch (const InputError& error) {
    volume.notices.warn(Code::labels, "Its table of names is not used. {}: {}.",
                        table->filename().string(), error.what());
  }
}

}  // namespace voxscope
