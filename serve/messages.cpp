#include "serve/messages.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope::serve {
namespace {

using namespace from_page;

class Values {
 public:
  explicit Values(std::string_view text) : rest_(text) {}

  std::string word() {
    const std::string_view next = take_word(rest_, " ");
    check(!next.empty() && next.size() <= 64);
    return std::string(next);
  }
  template <class Number>
  Number between(Number least, Number most) {
    const std::optional<Number> number = parse_number<Number>(word());
    check(number && *number >= least && *number <= most);
    return *number;
  }
  bool flag() { return between(0, 1) == 1; }
  float position() { return between(-1e5F, 1e5F); }
  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

  static void check(bool is_sound) {
    if (!is_sound) refuse("the page has sent a message that cannot be understood");
  }

 private:
  std::string_view rest_;
};

PageMessage read_values(std::string_view kind, Values& values) {
  if (kind == "hello") return Hello{values.between(0, 1 << 30), values.word()};
  if (kind == "size") {
    const Size size{values.between(1, longest_side), values.between(1, longest_side),
                    values.between(0.5F, 4.0F)};
    Values::check(size.width * size.height <= most_pixels);
    return size;
  }
  if (kind == "visible") return Visible{values.flag()};
  if (kind == "confirm") return Confirm{values.between(-1e12, 1e12)};
  if (kind == "move") return Move{values.position(), values.position()};
  if (kind == "leave") return Leave{};
  if (kind == "button") return Button{values.between(0, 2), values.flag()};
  if (kind == "wheel") return Wheel{values.between(-100.F, 100.F), values.between(-100.F, 100.F)};
  if (kind == "key") return Key{values.word(), values.flag()};
  Values::check(kind == "release");
  return Release{};
}

}  // namespace

PageMessage parse_page_message(std::string_view text) {
  const std::string_view kind = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(kind.size() + 1, text.size()));
  if (kind == "text") return Text{std::string(text)};
  if (kind == "clipboard") return Clipboard{std::string(text)};
  Values values(text);
  PageMessage message = read_values(kind, values);
  Values::check(values.is_at_end());
  return message;
}

std::string to_page(std::string_view kind, std::string_view bytes, std::string_view more) {
  return fmt::format("{{\"kind\":\"{}\"{}}}\n", kind, more).append(bytes);
}

}  // namespace voxscope::serve
