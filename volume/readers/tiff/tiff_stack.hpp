// What the pages of TIFF files mean, according to whichever program wrote them.
#pragma once

#include "volume/readers/tiff/tiff_file.hpp"

namespace voxscope {

struct PageInFile {
  Path file;
  std::int64_t directory = 0;  ///< 0 for a plane that was never recorded.
};

struct TiffStack {
  TiffShape shape;
  TiffDetails details;  ///< Of the first page.
  /// The lengths and roles of the axes that pages run through, slowest first.
  std::vector<std::int64_t> lengths;
  std::string roles;
  /// The roles of a page's own axes, if they are not y and x with the samples as c.
  std::string page_roles;
  std::vector<PageInFile> pages;
  /// The file may list only its first page, with the others right after that one's pixels.
  bool may_be_unlisted = false;
  Volume volume;  ///< Its geometry, scale and notices.

  void set_axes(std::string_view slowest_first, std::int64_t z, std::int64_t c, std::int64_t t);
  [[nodiscard]] std::int64_t wanted_pages() const;
};

/// Each of these sets the axes of a stack that has its shape, details and pages. Those that return
/// a bool do nothing, and return false, for a file of another program.
bool read_imagej(std::string_view description, TiffStack& stack);
bool read_tifffile_shape(std::string_view description, TiffStack& stack);
bool read_metamorph(const MappedFile& file, TiffStack& stack);
bool read_lsm(const MappedFile& file, TiffStack& stack);
/// For programs whose order of pages, or scale, is not understood.
void note_foreign_metadata(const MappedFile& file, std::string_view description, TiffStack& stack);

/// Whether a description is followed to the other files of a set.
enum class OtherFiles : std::uint8_t { follow, ignore };

/// The image that the request names in an OME-TIFF. Empty if the file is not one.
std::optional<TiffStack> read_ome(TiffFile& file, const std::vector<TiffPage>& pages,
                                  const ReadRequest& request, OtherFiles others);
/// Whether the description spreads an image over files, all of which are in the folder.
bool is_whole_ome_set(const Path& file, std::string_view description);

/// The stack in one file, by whichever of those applies.
TiffStack read_tiff_stack(const Path& path, const ReadRequest& request, OtherFiles others);
/// A file for each slice, channel or time point, told apart by the numbers in their names.
TiffStack read_tiff_folder(const ReadRequest& request);

}  // namespace voxscope
