// Each command returns its exit status, or throws InputError.
#pragma once

#include "app/cli/options.hpp"

namespace voxscope {

int run_window(const Options& options);
int run_info(const Options& options);
int run_sample(const Options& options);
int run_slice(const Options& options);
int run_render(const Options& options);
int run_launch(const Options& options);
int run_code(const Options& options);
int run_lessons(const Options& options);
int run_doctor(const Options& options);
int run_verify(const Options& options);
int run_bench(const Options& options);

/// What a command without a window works on. Notices go to standard error.
struct Subject {
  explicit Subject(const Options& options);

  /// Throws InputError, with CUDA's error, if CUDA would refuse the sampler.
  [[nodiscard]] Sampling strict_sampling() const;
  /// Throws InputError if the output is a file that the command or its scene reads.
  void write_output(const Options& options, std::string_view content) const;

  Scene scene;
  Volume volume;
  VoxelView view;
};

void print_notice(std::string_view subject, std::string_view notice);

}  // namespace voxscope
