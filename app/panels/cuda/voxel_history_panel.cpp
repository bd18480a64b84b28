#include <fmt/ranges.h>

#include "app/panels/panels.hpp"
#include "app/ui/widgets.hpp"
#include "base/text.hpp"
#include "capture/reading/describe.hpp"

namespace voxscope {
namespace {

void draw_lines(std::string_view name, std::vector<std::string> lines, std::size_t total) {
  if (total > lines.size())
    lines.push_back(fmt::format("and {} more", counted(total - lines.size())));
  const std::string text = fmt::format("{}", fmt::join(lines, "\n"));
  ui::paragraph(text, ui::bright);
  ui::name_item(name, text);
}

void draw_fetches(const PanelContext& context, const std::vector<capture::TracedFetch>& fetches) {
  constexpr std::size_t most_listed = 16;
  CaptureBrowser& browser = *context.capture;
  ui::heading("It fetched");
  for (std::size_t i = 0; i < std::min(fetches.size(), most_listed); ++i) {
    const auto owner = std::ranges::find_if(browser.items(), [&](const capture::Item& it) {
      return browser.capture().texture(it.use.texture).handle == fetches[i].handle;
    });
    if (owner == browser.items().end()) continue;
    const std::string text =
        fetch_call_text(fetches[i], browser.capture().texture(owner->use.texture));
    const bool is_clicked = ImGui::TextLink(fmt::format("{}##{}", text, i).c_str());
    ui::describe({fmt::format("history.fetch.{}", i), "Explain it in its texture"}, text);
    if (is_clicked) return browser.show_fetches(fetches, i);
  }
}

}  // namespace

void draw_voxel_history(const PanelContext& context, const LiveReplay& replay) {
  ui::heading("Who wrote this voxel?");
  const std::optional<VoxelHistory>& history = replay.history();
  if (!history) return ui::paragraph("Click a voxel to see its threads, and what they read.");
  if (!history->problem.empty()) {
    ui::advice("history.problem", fmt::format("That is not known: {}.", history->problem),
               ui::muted);
    return;
  }
  ui::readout("history.voxel", "Voxel",
              fmt::format("({}), by {}", fmt::join(history->voxel, ", "),
                          history->writer_count == 0
                              ? "no thread"
                              : capture::amount(static_cast<std::int64_t>(history->writer_count),
                                                "thread")),
              history->writer_count == 1 ? ui::bright : ui::warning);
  if (history->writers.empty()) return;
  std::vector<std::string> lines;
  for (const capture::Accessor& it : history->writers)
    lines.push_back(fmt::format("blockIdx ({})  threadIdx ({})", fmt::join(it.block, ", "),
                                fmt::join(it.thread, ", ")));
  draw_lines("history.writers", lines, history->writer_count);
  if (const std::string& place = history->writers[0].place; !place.empty())
    ui::readout("history.source", "At", place, ui::muted);
  if (!history->reads.empty()) {
    ui::heading(history->writer_count > 1 ? "The first of them read" : "It read");
    draw_lines("history.reads", history->reads, history->read_count);
  }
  if (context.capture == nullptr) return;
  if (!history->fetches.empty()) return draw_fetches(context, history->fetches);
  if (!replay.edits.samplers.empty() && replay.edits.source.empty())
    ui::paragraph("To see its texture fetches, build with -include voxscope/trace.cuh.");
}

}  // namespace voxscope
