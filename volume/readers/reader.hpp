// What readers have in common. A reader throws InputError with the cause alone; open_volume() puts
// the file's name in front.
#pragma once

#include <functional>

#include "volume/progress.hpp"
#include "volume/volume.hpp"

namespace voxscope {

struct ReadRequest {
  Path path;
  std::string dataset;
  Progress* progress = nullptr;
  /// Gives the memory for decoded voxels. A reader calls it once at most.
  std::function<std::shared_ptr<Storage>(std::int64_t size)> allocate = Storage::allocate;
};

using Reader = Volume (*)(const ReadRequest&);

Volume read_npy(const ReadRequest& request);
Volume read_nifti(const ReadRequest& request);
Volume read_mrc(const ReadRequest& request);
Volume read_vtk(const ReadRequest& request);
Volume read_nrrd(const ReadRequest& request);
Volume read_metaimage(const ReadRequest& request);
Volume read_hdf5(const ReadRequest& request);
/// These two also take a folder.
Volume read_tiff(const ReadRequest& request);
Volume read_dicom(const ReadRequest& request);

bool has_dicom_magic(std::string_view head);
/// With the magic or without.
bool looks_like_dicom(std::string_view head);
bool looks_like_tiff(std::string_view head);

/// Runs a reader in a child process, so that a library which crashes, hangs or allocates wildly on
/// a corrupt file gives an InputError, and so that Cancel always works.
Volume read_isolated(Reader reader, const ReadRequest& request);

/// The index of the choice that the request names, or of the only one. Throws ChoiceNeeded.
std::size_t choose(const std::vector<Choice>& choices, const std::string& key,
                   std::string_view plural);

/// A folder's regular files that are not hidden, with numbers in their names in numeric order.
std::vector<Path> files_in(const Path& folder);

/// Those that start as `accept` wants. Files that cannot be read are left out.
std::vector<Path> files_starting_like(const std::vector<Path>& files,
                                      bool (*accept)(std::string_view head));

/// "um" for "microns", and so on.
std::string standard_unit(std::string_view unit);

/// From columns i, j, k and an origin in left, posterior, superior.
Affine affine_from_lps(const std::array<Double3, 3>& steps, const Double3& origin);

}  // namespace voxscope
