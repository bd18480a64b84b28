// The command that says what a launch writes.
#include "app/cli/subject.hpp"
#include "base/text.hpp"
#include "sampling/launch/coverage.hpp"
#include "sampling/launch/paste/pasted_launch.hpp"

namespace voxscope {
namespace {

struct LaunchOptions : VolumeOptions {
  Int3 extent{1, 1, 1};
  std::string pasted_launch;
  std::map<std::string, std::string> given_names;
  std::optional<Loop> loop;
  bool unguarded = false;
  bool json = false;
};

PastedLaunch read_pasted(const LaunchOptions& options) {
  PastedLaunch pasted = read_launch(options.pasted_launch, options.extent, options.given_names);
  if (!pasted.launch) {
    const bool lacks_names = paste::Remarks{.names = pasted.names}.lacks_names();
    refuse("--paste: {}{}", pasted.problem, lacks_names ? ". Add --set NAME=VALUE" : "");
  }
  for (const auto& [name, value] : options.given_names) {
    if (!pasted.names.contains(name))
      pasted.notes.push_back(fmt::format(
          "--set {} changes nothing: the text defines that name, or the launch does not use it.",
          name));
  }
  if (pasted.extent_in_text) {
    pasted.notes.push_back(fmt::format("The text is about {} voxels, and --extent is {}.",
                                       dims_text(*pasted.extent_in_text),
                                       dims_text(options.extent)));
  }
  return pasted;
}

int run_launch(const LaunchOptions& options) {
  if (!options.block && options.pasted_launch.empty())
    refuse_usage("--block or --paste is required");
  if (product(options.extent) > max_launch_voxels &&
      (!options.block || is_flat(options.loop.value_or(Loop{}))))
    refuse("--extent has more than {} voxels", counted(max_launch_voxels));
  VolumeLaunch settings{.guarded = !options.unguarded};
  PastedLaunch pasted;
  if (options.block) {
    settings.launch = {.block = *options.block, .grid = options.grid};
  } else {
    pasted = read_pasted(options);
    settings.launch = {.block = pasted.launch->block, .grid = pasted.launch->grid};
    settings.shared_bytes = pasted.shared_bytes;
  }
  settings.loop = options.loop.value_or(with_flat_index(Loop::per_voxel, pasted.is_flat));
  Scheduler scheduler;
  Backends backends(options.backend, scheduler);
  backends.wait();
  const DeviceLimits limits = backends.best().limits();
  const KernelShape shape = settings.shape(options.extent);
  const Coverage coverage = analyse(shape, limits);
  const Launch nearest = nearest_valid(shape.launch, limits);
  const std::vector<std::pair<std::string_view, std::string>> counts{
      {"threads", thread_count_text(shape.launch)},
      {"idle_threads", count_text(coverage.idle_threads)},
      {"written", count_text(coverage.written)},
      {"unwritten", count_text(coverage.unwritten)},
      {"writes", count_text(coverage.writes)},
      {"stray_writes", count_text(coverage.stray_writes)}};
  if (options.json) {
    Json json{{"valid", coverage.valid()},
              {"problems", coverage.problems},
              {"grid", shape.launch.grid},
              {"block", shape.launch.block},
              {"nearest_valid", {{"grid", nearest.grid}, {"block", nearest.block}}},
              {"limits_from", limits.source},
              {"notes", pasted.notes},
              {"loop", name_of(shape.loop)},
              {"shared_bytes", shape.shared_bytes},
              {"names", Json::object()}};
    for (const auto& [name, open] : pasted.names) json["names"][name] = open.value;
    // The counts go in as text, since they can be too large for the JSON library's integers.
    fmt::print("{{\n");
    for (const auto& [key, count] : counts) fmt::print("  \"{}\": {},\n", key, count);
    fmt::print("{}\n", json_text(json).substr(2));
  } else {
    fmt::print("{} over {}: {}\n", launch_text(shape.launch), dims_text(shape.extent),
               coverage.valid() ? "valid" : "refused");
    for (const auto& [name, open] : pasted.names) {
      if (open.from == paste::OpenName::From::extent)
        fmt::print("  {} = {}, from the extent\n", name, open.value);
    }
    if (is_flat(shape.loop) && !options.loop)
      fmt::print(
          "  The launch has one dimension, so its index is taken to be flat. --loop changes "
          "that.\n");
    for (const std::string& note : pasted.notes) fmt::print("  {}\n", note);
    for (const auto& [key, count] : counts) fmt::print("  {:<14}{}\n", key, with_commas(count));
    for (const std::string& problem : coverage.problems)
      fmt::print("  problem       {}\n", problem);
    if (nearest != shape.launch) fmt::print("  nearest valid {}\n", launch_text(nearest));
    fmt::print("  limits from   {}\n", limits.source);
  }
  require_valid(shape.launch, limits);
  if (const auto problem = shared_memory_problem(shape.shared_bytes))
    refuse("CUDA refuses it: {}", *problem);
  return 0;
}

}  // namespace

void declare_launch(CommandSetup& add) {
  auto& options = add.runs<LaunchOptions>(run_launch);
  add.value("--extent", "x,y,z", options.extent, sizes_of(between<std::int64_t>(1, max_dim3)),
            "The volume's size")
      .required();
  const Option paste = add.text("--paste", "TEXT", options.pasted_launch,
                                "The lines around a launch, in CUDA C++, Numba, CuPy or PyCUDA")
                           .excludes("--grid")
                           .excludes("--block");
  add.add(
         "--set", "NAME=VALUE",
         [&options](const std::string& text) {
           const std::size_t sign = text.rfind('=');
           if (sign == std::string::npos) throw std::invalid_argument("NAME=VALUE");
           options.given_names[std::string(trimmed(text.substr(0, sign)))] = text.substr(sign + 1);
         },
         "For a name that those lines leave open; may be repeated")
      .repeatable()
      .needs(paste);
  add.choice<Loop>("--loop", options.loop, "What each thread does");
  add.flag("--no-guard", options.unguarded, "The kernel has no bounds check");
  add.flag("--json", options.json, "Print JSON");
}

}  // namespace voxscope
