// Files whose names differ in a number, such as u_5.npy and u_100.npy, or u_0.25.vti.
#pragma once

#include "volume/series/series.hpp"

namespace voxscope {

bool differ_only_in_numbers(const std::string& one, const std::string& other);

/// The files by their patterns, which have # for each number. Those with none are left out.
std::vector<Series> families_of(const std::vector<std::string>& files);

/// Numbers a family's steps, and puts them in order. Throws InputError if no number tells them
/// apart.
void number_steps(Series& family);

}  // namespace voxscope
