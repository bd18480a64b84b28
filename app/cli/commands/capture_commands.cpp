// `capture` and `report`.
#include <fmt/ranges.h>

#include "app/cli/screen_options.hpp"
#include "app/cli/subject.hpp"
#include "base/os/process.hpp"
#include "capture/findings/findings.hpp"
#include "capture/reading/describe.hpp"
#include "capture/reading/items.hpp"
#include "capture/recording/recording.hpp"
#include "replay/checks/check_capture.hpp"

namespace voxscope {
namespace {

using namespace capture;

struct CaptureOptions : VolumeOptions {
  std::vector<std::string> program;
  Settings settings{.checks = true, .watches = true};
  Path output;
  Path screenshot;
  Path source;
  ServeOptions serving;
  bool has_no_window = false;
};

struct ReportOptions : VolumeOptions {
  bool json = false;
  bool is_strict = false;
};

constexpr std::size_t most_events_in_text = 200;

/// After the script if there is one, and never over an earlier capture.
Path unused_name_for(const std::vector<std::string>& command) {
  const auto script =
      std::ranges::find_if(command, [](const std::string& it) { return it.ends_with(".py"); });
  const std::string stem = Path(script != command.end() ? *script : command[0]).stem();
  Path name = stem + ".vxcap";
  std::error_code absent;
  for (int number = 2; exists(name, absent); ++number)
    name = fmt::format("{}-{}.vxcap", stem, number);
  return name;
}

std::string finding_text(const Capture& capture, const Finding& finding) {
  const Event& event = capture.events[finding.event];
  const std::string place = place_of(capture, event);
  std::string text =
      fmt::format("{}: {} at event {}{}{}\n", name_of(finding.level), name_of(finding.kind),
                  finding.event, place.empty() ? "" : ", " + place,
                  finding.count > 1 ? fmt::format(", {} times", finding.count) : "");
  if (const std::string& line = capture.site(event.site).text; !line.empty())
    text += fmt::format("  | {}\n", line);
  text += fmt::format("  {}\n", finding.text);
  if (!finding.lesson.empty()) text += fmt::format("  See: voxscope --lesson {}\n", finding.lesson);
  return text;
}

std::string event_text(const Capture& capture, const Report& report, std::size_t index) {
  const Event& event = capture.events[index];
  std::string text =
      fmt::format("{:>5}  {} {}", index, title_of(capture, event), summary_of(capture, event));
  if (const auto& failure = event.failure()) text += "  " + failure->name;
  if (event.is_in_graph) text += "  (put into a graph)";
  if (event.is_graph_node) text += "  (in a graph)";
  if (const std::string place = place_of(capture, event); !place.empty()) text += "  " + place;
  if (report.remarks.contains(index)) text += "\n       " + report.remarks.at(index);
  return text + "\n";
}

std::string report_text(const Capture& capture, const Report& report) {
  std::string text =
      fmt::format("{}: {}, {}, exit status {}\n", fmt::join(capture.run.command, " "),
                  amount(std::ssize(report.findings), "finding"),
                  amount(std::ssize(capture.events), "event"), capture.run.status);
  for (const Diagnostic& notice : report.notices) text += notice.text + "\n";
  for (const Finding& finding : report.findings) text += "\n" + finding_text(capture, finding);
  const std::size_t listed = std::min(capture.events.size(), most_events_in_text);
  if (listed > 0) text += "\nEvents\n";
  for (std::size_t index = 0; index < listed; ++index) text += event_text(capture, report, index);
  if (listed < capture.events.size())
    text += fmt::format("and {} more, which --json lists\n", capture.events.size() - listed);
  return text;
}

void add_launch(Json& json, const Capture& capture, const Event& event,
                const KernelLaunch& launch) {
  json.update({{"kernel", capture.kernel(launch.kernel).name},
               {"operation", title_of(capture, event)},
               {"grid", launch.grid},
               {"block", launch.block},
               {"shared_bytes", launch.shared_bytes},
               {"arguments", Json::array()}});
  const CallArguments arguments(capture, event);
  for (const Argument& argument : arguments.all)
    json["arguments"].push_back(argument_text(capture, arguments, argument));
  if (launch.turn > 0) json["launch_number"] = launch.turn;
  if (!launch.fetches.empty()) json["traced_fetches"] = launch.fetches.size();
}

Json event_json(const Capture& capture, const Report& report, std::size_t index) {
  const Event& event = capture.events[index];
  constexpr auto kinds = name_list("call", "unfollowed", "allocation", "free", "texture",
                                   "texture-destroyed", "copy", "set", "launch");
  Json json{{"index", index},           {"kind", kinds[event.details.index()]},
            {"call", event.call},       {"text", summary_of(capture, event)},
            {"process", event.process}, {"thread", event.thread},
            {"stream", event.stream}};
  if (const auto* launch = event.as<KernelLaunch>()) add_launch(json, capture, event, *launch);
  if (const auto* copy = event.as<Copy>())
    json.update({{"extent", copy->extent}, {"pitches", {copy->from.pitch, copy->to.pitch}}});
  if (const auto* fill = event.as<Fill>())
    json.update({{"extent", fill->extent}, {"pitches", {fill->to.pitch}}});
  if (const auto* made = event.as<Allocation>()) json["bytes"] = capture.memory(made->memory).size;
  if (const Site& site = capture.site(event.site); !site.file.empty())
    json["source"] = {{"file", site.file}, {"line", site.line}, {"text", site.text}};
  if (const auto& failure = event.failure())
    json.update({{"error", failure->name}, {"checked", capture.was_checked(index)}});
  if (event.is_in_graph || event.is_graph_node) json["in_graph"] = true;
  if (report.remarks.contains(index)) json["remark"] = report.remarks.at(index);
  for (const Item& item :
       event.was_awaited || event.fault ? items_of(capture, index) : std::vector<Item>()) {
    if (item.use.before != 0) json["datasets"].push_back(dataset_key(index, item, Moment::before));
    if (item.use.after != 0) json["datasets"].push_back(dataset_key(index, item, Moment::after));
  }
  return json;
}

Json report_json(const Capture& capture, const Report& report) {
  Json json{{"command", capture.run.command},
            {"status", capture.run.status},
            {"notices", texts_json(report.notices)},
            {"findings", Json::array()},
            {"events", Json::array()}};
  for (const Finding& finding : report.findings) {
    json["findings"].push_back({{"kind", name_of(finding.kind)},
                                {"level", name_of(finding.level)},
                                {"event", finding.event},
                                {"text", finding.text},
                                {"lesson", finding.lesson.empty() ? Json() : Json(finding.lesson)},
                                {"count", finding.count}});
  }
  return json;
}

Report report_on(const Capture& capture, const std::string& path) try {
  Progress unwatched;
  return examine(capture, unwatched);
} catch (const InputError& error) {
  refuse_file(path, "{}", error.what());
}

/// A right program's streams get nothing of ours, unless the capture's name is news.
void tell_of(const std::string& path, bool is_name_known) {
  const std::shared_ptr<const Capture> capture = open_capture(path);
  const Report report = report_on(*capture, path);
  std::string text;
  for (const Finding& finding : report.findings) {
    if (finding.level != Level::note) text += "voxscope: " + finding_text(*capture, finding);
  }
  if (capture->events.empty()) {
    for (const Diagnostic& notice : report.notices)
      text += fmt::format("voxscope: {}\n", notice.text);
  }
  if (!text.empty() || !is_name_known)
    text += fmt::format("voxscope: the capture is in {}\n", path);
  print_error(printable(text));
}

int run_capture(const CaptureOptions& options) {
  if (options.program.empty())
    refuse_usage("capture needs a program after --, as in: voxscope capture -- ./a.out");
  const Path output = options.output.empty() ? unused_name_for(options.program) : options.output;
  ProgramEnd end;
  {
    SignalRelay signals;
    end = record(signals, options.program, options.settings, output);
    if (signals.was_told_to_end()) return end.status;
  }
  // The capture is saved, so nothing from here on may hide the program's own exit status.
  try {
    if (options.settings.checks) replay::check_capture(output);
  } catch (const std::exception& error) {
    tell(
        a_warning(Code::capture, "it is saved, but its launches were not checked: {}", error.what())
            .about(output));
  }
  try {
    tell_of(output, !options.output.empty());
    WindowOptions window{{{.sources = {{.path = output}}}}, options.screenshot};
    window.kernel = options.source;
    window.may_run_code = true;
    window.serving = options.serving;
    if (!options.has_no_window) run_window(window);
  } catch (const std::exception& error) {
    tell(a_warning(Code::not_opened, "it is saved, but cannot be shown here: {}", error.what())
             .about(output));
  }
  return end.status;
}

int run_report(const ReportOptions& options) {
  const std::string& path = options.sources[0].path;
  const std::shared_ptr<const Capture> capture = open_capture(path);
  const Report report = report_on(*capture, path);
  if (options.json) {
    print_json(report_json(*capture, report), report.notices,
               {"events", capture->events.size(),
                [&](std::size_t index) { return event_json(*capture, report, index); }});
  } else {
    fmt::print("{}", printable(report_text(*capture, report)));
  }
  return options.is_strict && report.has_warnings() ? exit_check_failed : 0;
}

}  // namespace

void declare_capture(CommandSetup& add) {
  auto& options = add.runs<CaptureOptions>(run_capture);
  options.program = add.program;
  Settings& settings = options.settings;
  constexpr std::int64_t most = 1'000'000'000;
  add.output(options.output, "OUT.vxcap", {".vxcap"},
             "Where to save it; by default here, under the program's name");
  const Option no_window = add.flag("--no-window", options.has_no_window, "Do not open it");
  add.value("--screenshot", "OUT.png", options.screenshot, ending_in({".png"}),
            "Save the window that opens, and exit")
      .excludes(no_window);
  add_serve_options(add, options.serving).excludes(no_window).excludes("--screenshot");
  add.text("--source", "FILE.cu", options.source,
           "In that window, run this in the kernel's place at each save")
      .excludes(no_window);
  add.value(
      "--budget", "MIB", settings.budget,
      [](const std::string& text) { return between<std::int64_t>(0, 1 << 20)(text) << 20; },
      fmt::format("How much memory to save from each process; by default {}",
                  settings.budget >> 20));
  add.add(
         "--kernel", "TEXT",
         [&settings](const std::string& text) { settings.kernels.push_back(text); },
         "Save memory only around kernels whose name holds this; may be repeated")
      .repeatable();
  add.value("--skip", "N", settings.skip, between<std::int64_t>(0, most),
            "Pass over this many launches of each kernel first");
  add.value("--count", "N", settings.count, between<std::int64_t>(0, most),
            fmt::format("Save memory around this many launches of each kernel; by default {}",
                        settings.count));
  add.flag("--check,!--no-check", settings.checks,
           "Replay launches afterwards, to find races, bad accesses and unwritten memory; on by "
           "default");
  add.flag("--nan-watch,!--no-nan-watch", settings.watches,
           "Look on the GPU for NaN and infinity after every launch, saved or not; on by default");
  add.flag("--marker,!--no-marker", settings.marks,
           "Fill the program's fresh memory with a marker, which may change its results; off by "
           "default");
}

void declare_report(CommandSetup& add) {
  auto& options = add.runs<ReportOptions>(run_report);
  add.file("CAPTURE", "A .vxcap file").required();
  add.flag("--json", options.json, "Print JSON");
  add.flag("--strict", options.is_strict, "Exit with 3 if there is an error or a warning");
}

}  // namespace voxscope
