// What readers have in common. A reader throws InputError with the cause alone; open_volume() puts
// the file's name in front.
#pragma once

#include <functional>

#include "base/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

struct UnreadableFile {
  Path file;
  std::string cause;
};

struct ReadRequest {
  Path path;
  std::string dataset;
  int level = 0;
  Progress* progress = nullptr;
  /// A reader calls this before each of many headers, with the share of them that it has read.
  std::function<void(const Path& file, double fraction)> scanning = [](const Path&, double) {};
  /// Files of a folder that an earlier worker did not survive.
  std::vector<UnreadableFile> unreadable;
  /// For a segmentation that has no grid of its own, or only part of one.
  FindScan scan = [] { return std::nullopt; };
};

/// The formats that are parsed in this process. The others are in workers/plan.hpp.
Volume read_npy(const ReadRequest& request);
Volume read_nifti(const ReadRequest& request);
Volume read_mrc(const ReadRequest& request);
Volume read_mgh(const ReadRequest& request);
Volume read_netcdf(const ReadRequest& request);
Volume read_vtk(const ReadRequest& request);
Volume read_vti(const ReadRequest& request);
/// What should describe a store is there, but is something else, such as a server's page of errors.
class NoStore : public InputError {
 public:
  using InputError::InputError;
};
/// From a folder, a zip file or a URL. Empty if there is no Zarr or N5 store.
std::optional<Volume> read_zarr(const ReadRequest& request);

bool has_dicom_magic(std::string_view head);
/// With the magic or without.
bool looks_like_dicom(std::string_view head);
bool looks_like_tiff(std::string_view head);

/// Puts a file's name before any error, unless it is the file that the user named.
template <class Work>
auto naming_file(const Path& file, const ReadRequest& request, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (file == request.path) throw;
    refuse_file(file.filename(), "{}", error.what());
  }
}

/// The index of the choice that the key names, or of the only one. Throws ChoiceNeeded.
std::size_t choose(const std::vector<Choice>& choices, const std::string& key,
                   std::string_view plural);

/// The same among the volume's choices, except that with no key it is `usual`, with a notice.
std::size_t choose_or(std::size_t usual, Volume& volume, const std::string& key,
                      std::string_view plural);

/// An array that may be chosen from a file of several.
struct NamedArray {
  std::string key;
  std::vector<std::int64_t> lengths;  ///< Slowest first.
  DType dtype;
  bool is_complex;
};

/// Offers the volumes if there are any, else the images; and the one asked for, whatever it is.
/// Returns the index of the chosen one.
std::size_t choose_array(const std::vector<NamedArray>& arrays, Volume& volume,
                         const std::string& key, std::string_view plural);

/// A folder's regular files that are not hidden, with numbers in their names in numeric order.
std::vector<Path> files_in(const Path& folder);

/// Those that start as `accept` wants. Files that cannot be read are left out.
std::vector<Path> files_starting_like(const std::vector<Path>& files,
                                      bool (*accept)(std::string_view head));

/// In lower case, with each number replaced by '#'. The slices of one stack share it.
std::string name_pattern(const Path& file);

}  // namespace voxscope
