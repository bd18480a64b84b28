// The numbers in a lesson's texts, computed from scenes.
#pragma once

#include "sampling/texture_data.hpp"
#include "scene/files/documents.hpp"

namespace voxscope {

using Facts = std::map<std::string, std::string>;

Facts facts_of(const Scene& scene, const Volume& shown, const TextureData& texture);

class LessonText {
 public:
  explicit LessonText(const Lesson& lesson);

  [[nodiscard]] const Facts& facts(const std::string& state) const { return states_.at(state); }
  [[nodiscard]] std::string fill(std::string_view text, const Facts& live) const;

 private:
  std::map<std::string, Facts> states_;
};

}  // namespace voxscope
