#pragma once

#include "replay/questions.hpp"
#include "scene/files/json_fields.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {

using Words = std::vector<std::string>;

inline std::string program_named(const std::string& name) {
  return own_folder() / "programs" / name;
}

/// A program, captured.
struct Captured {
  /// One that is stored.
  Captured(std::in_place_t /*tag*/, const Path& stored)
      : path(stored), report(Json::parse(run_voxscope({"report", path, "--json"}).out)) {}
  explicit Captured(const Words& command, Words options = {}) {
    options.insert(options.begin(), {"capture", "--no-window", "-o", path});
    options.emplace_back("--");
    options.insert(options.end(), command.begin(), command.end());
    run = run_voxscope(options);
    report = Json::parse(run_voxscope({"report", path, "--json"}).out);
  }

  /// Those whose kernel's name holds this.
  [[nodiscard]] std::vector<Json> launches(const std::string& name = "") const {
    std::vector<Json> found;
    for (const Json& event : report["events"])
      if (event.contains("kernel") &&
          event["kernel"].get<std::string>().find(name) != std::string::npos)
        found.push_back(event);
    return found;
  }
  [[nodiscard]] Finished replay(const Json& launch, Words options) const {
    options.insert(options.begin(), {"replay", path, "--event", launch["index"].dump()});
    return run_voxscope(options);
  }
  [[nodiscard]] Words findings() const {
    Words texts;
    for (const Json& it : report["findings"])
      texts.push_back(fmt::format("{} {}: {}", it["level"].get<std::string>(),
                                  it["kind"].get<std::string>(), it["text"].get<std::string>()));
    return texts;
  }
  /// In one process, since each takes a while to start.
  void expect_faithful() const { expect_faithful(launches()); }
  void expect_faithful(const std::vector<Json>& events) const {
    const auto capture = capture::open_capture(path);
    replay::Replayer replayer(false);
    EXPECT_FALSE(events.empty());
    for (const Json& event : events) {
      const std::size_t index = event["index"];
      EXPECT_EQ(refusal([&] {
                  const auto launch = std::make_shared<replay::SavedLaunch>(
                      prepared_launch(capture, index, replayer, Progress()));
                  const replay::Outcome outcome =
                      replayer.run(launch, launch->call, all_results(*launch), Progress());
                  EXPECT_FALSE(outcome.has_moved && launch->has_stored_pointers);
                  EXPECT_EQ(why_unfaithful(*capture, index, *launch, outcome), "")
                      << event["kernel"];
                }),
                "")
          << event["kernel"];
    }
  }

  Folder folder;
  std::string path = folder / "a.vxcap";
  Finished run;
  Json report;
};

}  // namespace voxscope::test
