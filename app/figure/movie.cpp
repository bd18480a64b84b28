#include "app/figure/movie.hpp"

#include <algorithm>
#include <set>

#include "base/os/child_process.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "scene/navigation.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t steps_of_a_turn = 120;

Scene scene_at(Scene scene, const Shown& shown, std::int64_t step, std::int64_t steps) {
  const double share =
      static_cast<double>(step) / static_cast<double>(std::max<std::int64_t>(steps - 1, 1));
  if (scene.figure.movie == Movie::time)
    scene.frame = std::llround(share * static_cast<double>(shown.frames() - 1));
  if (scene.figure.movie == Movie::turn) {
    double& yaw = scene.rendering.camera.yaw;
    yaw = std::remainder(yaw + 360.0 * static_cast<double>(step) / static_cast<double>(steps), 360);
  }
  if (scene.figure.movie == Movie::slices) {
    const Space space = shown.space(scene);
    const Stack& stack = space.stack(scene.view.axis);
    const double index = std::lerp(stack.first, stack.last, share);
    go_to_slice(scene, space, scene.view.axis,
                scene.view.between_slices ? index : std::round(index));
  }
  return scene;
}

/// No text of the user's is among its words.
std::vector<std::string> ffmpeg_command(const std::array<int, 2>& size, double rate) {
  // Most players want colour at half the resolution, which takes even sides.
  const bool is_even = size[0] % 2 == 0 && size[1] % 2 == 0;
  const std::string line = fmt::format(
      "ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {}x{} -framerate {:.6f} -i pipe:0 "
      "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 "
      "-color_trc iec61966-2-1 -pix_fmt {} -crf 16 -f mp4 /dev/stdout",
      size[0], size[1], rate, is_even ? "yuv420p" : "yuv444p");
  const std::vector<std::string_view> all = words(line);
  return {all.begin(), all.end()};
}

/// ffmpeg writes into memory, where it may seek, so nothing is left on disk however either side
/// ends.
class Encoder {
 public:
  explicit Encoder(std::vector<std::string> command)
      : ffmpeg_(
            {.command = std::move(command),
             .descriptors = {{0, input_.second.get()}, {1, output_.get()}, {2, errors_.get()}}}) {
    input_.second = {};
  }

  void feed(std::string_view bytes) {
    if (send_all(input_.first.get(), bytes)) return;
    finish();
    refuse("ffmpeg ended before it had read everything");
  }

  std::string finish() {
    input_.first = {};
    if (ffmpeg_.wait().status == 0) return content_of(output_);
    const std::string errors = content_of(errors_);
    std::string_view lines = trimmed(errors);
    refuse("ffmpeg failed: {}", lines.empty() ? "it gave no reason" : take_line(lines));
  }

 private:
  static std::string content_of(const FileDescriptor& file) {
    if (stamp_of(file).size == 0) return "";
    return std::string(MappedFile(fmt::format("/proc/self/fd/{}", file.get())).text());
  }

  std::pair<FileDescriptor, FileDescriptor> input_ = connected_sockets();
  FileDescriptor output_ = make_memory_file();
  FileDescriptor errors_ = make_memory_file();
  ChildProcess ffmpeg_;
};

Path numbered(const Path& path, std::int64_t step, std::int64_t steps) {
  return path.parent_path() / fmt::format("{}-{:0{}}{}", path.stem().native(), step,
                                          steps > 10'000 ? 5 : 4, path.extension().native());
}

/// The pictures that an earlier run left under this name, with four digits or with five.
std::set<Path> earlier_pictures(const Path& path) {
  std::set<Path> found;
  std::error_code absent;
  for (const std::int64_t steps : {std::int64_t{1}, std::int64_t{max_movie_steps}}) {
    for (std::int64_t step = 0; is_regular_file(numbered(path, step, steps), absent); ++step)
      found.insert(numbered(path, step, steps));
  }
  return found;
}

/// They would pass for the end of the new movie.
void remove_pictures(const std::set<Path>& pictures, std::span<const Path> inputs) {
  std::error_code error;
  for (const Path& picture : pictures) {
    if (std::ranges::any_of(inputs,
                            [&](const Path& input) { return equivalent(picture, input, error); }))
      continue;
    if (std::filesystem::remove(picture, error); error)
      refuse_file(picture, "cannot remove this picture of an earlier movie: {}", error.message());
  }
}

}  // namespace

Movie usual_movie(const Scene& scene, const Shown& shown) {
  if (shown.frames() > 1) return Movie::time;
  return scene.view.arrangement == Arrangement::volume ? Movie::turn : Movie::slices;
}

std::int64_t movie_steps(const Scene& scene, const Shown& shown) {
  const FigureSettings& figure = scene.figure;
  if (figure.movie == Movie::none) return 1;
  if (figure.steps) return *figure.steps;
  if (figure.movie == Movie::turn) return steps_of_a_turn;
  if (figure.movie == Movie::time) return shown.frames();
  const Space space = shown.space(scene);
  return std::llround(space.stack(scene.view.axis).last - space.stack(scene.view.axis).first) + 1;
}

double movie_rate(const Scene& scene, const Shown& shown) {
  return scene.figure.rate.value_or(
      std::clamp(std::round(static_cast<double>(movie_steps(scene, shown)) / 4), 2.0, 30.0));
}

void check_movie(const Scene& scene, const Shown& shown) {
  const Movie movie = scene.figure.movie;
  if (movie == Movie::time && shown.frames() == 1)
    refuse("no layer has more than one frame to play");
  if (movie == Movie::time && shown.launch)
    refuse("the 3D launch's buffer is of one frame. Switch the launch off to play time");
  if (movie == Movie::turn && !scene.view.shows_3d()) refuse("a turn needs the 3D view");
  if (const std::int64_t steps = movie_steps(scene, shown); steps > max_movie_steps)
    refuse("{} steps are over the limit of {}. Choose fewer", steps, max_movie_steps);
}

std::string write_figure(FigureOrder order, FigureMaker maker, Progress& progress) {
  FigureSettings& figure = order.scene.figure;
  const bool is_mp4 = lower_case(order.path.extension().native()) == ".mp4";
  if (is_mp4 && figure.movie == Movie::none) figure.movie = usual_movie(order.scene, maker.shown());
  if (is_mp4 && !figure.background) refuse("an MP4 file cannot have a transparent background");
  check_movie(order.scene, maker.shown());
  // Better now than after the last step.
  if (const Path folder = absolute(order.path).parent_path(); !is_directory(folder))
    refuse_file(order.path, "cannot write it: there is no such folder");

  std::optional<Encoder> encoder;
  if (is_mp4)
    encoder.emplace(ffmpeg_command(figure.pixels(), movie_rate(order.scene, maker.shown())));
  const std::int64_t steps = movie_steps(order.scene, maker.shown());
  const bool is_numbered = figure.movie != Movie::none && !is_mp4;
  std::set<Path> stale = is_numbered ? earlier_pictures(order.path) : std::set<Path>();
  for (std::int64_t step = 0; step < steps; ++step) {
    stale.erase(numbered(order.path, step, steps));
    const Picture picture = maker.draw(scene_at(order.scene, maker.shown(), step, steps), progress);
    progress.check();
    if (encoder) {
      encoder->feed({reinterpret_cast<const char*>(picture.bytes.data()), picture.bytes.size()});
    } else {
      write_file(is_numbered ? numbered(order.path, step, steps) : order.path, encode_png(picture),
                 order.inputs, is_numbered ? Durability::cached : Durability::on_disk);
    }
    order.report(step + 1, steps);
  }
  if (encoder) write_file(order.path, encoder->finish(), order.inputs);
  if (!is_numbered) return order.path;
  remove_pictures(stale, order.inputs);
  return fmt::format("{} to {}", numbered(order.path, 0, steps).string(),
                     numbered(order.path, steps - 1, steps).filename().string());
}

}  // namespace voxscope
