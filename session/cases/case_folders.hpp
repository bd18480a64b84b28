// Cases that each have a folder, such as case_07/ct.nii or sub-07/anat/sub-07_T1w.nii.
#pragma once

#include "session/cases/case_list.hpp"

namespace voxscope {

/// Its name without its digits.
std::string letters_of(std::string name);

struct CaseFolders {
  CaseList list;
  bool are_numbered;  ///< Their names differ in numbers alone.
  bool name_the_files;
};

/// By the nearest of the three folders above the file that has neighbours with such a file.
std::optional<CaseFolders> list_case_folders(const std::string& present,
                                             const std::vector<std::string>& others);

}  // namespace voxscope
