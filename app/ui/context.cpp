#include "app/ui/context.hpp"

#include <algorithm>

namespace voxscope {

void Context::open(const Source& source) {
  attempt([&] {
    lesson.reset();
    if (const auto saved = scene_saved_in(source)) return workspace.open(*saved);
    Scene next = scene_for(source);
    next.view.orientation = preferences.orientation;
    next.watch = scene.watch;
    if (scene.view.arrangement != Arrangement::gallery)
      next.view.arrangement = scene.view.arrangement;
    workspace.open(next, true);
  });
}

void Context::open_second(const Source& source) {
  Scene next = scene;
  next.comparison.second = source;
  next.comparison.second->derived = scene.source.derived;
  if (Path(source.path).extension() == Path(scene.source.path).extension())
    next.comparison.second->axes = scene.source.axes;
  next.comparison.mode = CompareMode::difference;
  workspace.open(next);
  reveal("compare");
}

void Context::start_lesson(const Lesson& chosen) {
  lesson = {.lesson = &chosen, .text = LessonText(chosen)};
  preferences.lessons_offered = true;
  playing = false;
  workspace.open(chosen.states.at("broken").scene);
  workspace.finish_loading();
  reveal(chosen.control);
}

void Context::show_lesson_state(const std::string& state) {
  if (!lesson) return;
  lesson->state = state;
  const Scene& next = lesson->lesson->states.at(state).scene;
  if (next.source == scene.source) {
    scene = next;
  } else {
    workspace.open(next);
  }
  reveal(lesson->lesson->control);
}

void Context::tell(const std::string& text, bool is_error) {
  constexpr std::ptrdiff_t most_shown = 3;
  std::erase_if(messages, [&](const Message& message) { return message.text == text; });
  messages.push_back({.text = text, .is_error = is_error});
  if (std::ranges::count(messages, false, &Message::is_notice) > most_shown)
    messages.erase(std::ranges::find(messages, false, &Message::is_notice));
}

void Context::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    tell(error.what(), true);
  }
}

}  // namespace voxscope
