// What the page and the server tell each other over their WebSocket.
//
// From the page comes text: a word for the kind of message, and then its values, a space apart.
// To the page goes a line of JSON, and then bytes that it describes. Anyone's text is among those
// bytes, so nothing needs quoting.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace voxscope::serve {

/// The page is part of the server, so they differ only if a tab has outlived an update.
inline constexpr int protocol_version = 1;

inline constexpr int longest_side = 8192;
inline constexpr int most_pixels = 1 << 24;

// Each has its form beside it. Positions and sizes are in the frame's pixels.
namespace from_page {

struct Hello {  // hello VERSION KEY
  int version;
  std::string key;
};
/// The tab also takes the lead: all tabs get frames of this size.
struct Size {  // size WIDTH HEIGHT DENSITY
  int width;
  int height;
  float density;
  bool operator==(const Size&) const = default;
};
struct Visible {  // visible 0|1
  bool is_visible;
};
/// The oldest message that was not yet confirmed has been dealt with, in this time.
struct Confirm {  // confirm MILLISECONDS
  double milliseconds;
};

struct Move {  // move X Y
  float x;
  float y;
};
struct Leave {};  // leave
struct Button {   // button 0|1|2 0|1, for left, right and middle
  int button;
  bool is_down;
};
struct Wheel {  // wheel RIGHT UP, in notches
  float right;
  float up;
};
struct Key {  // key NAME 0|1, by Dear ImGui's name
  std::string name;
  bool is_down;
};
struct Text {  // text TEXT
  std::string text;
};
struct Clipboard {  // clipboard TEXT
  std::string text;
};
/// Nothing is held down any more.
struct Release {};  // release

}  // namespace from_page

using Input =
    std::variant<from_page::Move, from_page::Leave, from_page::Button, from_page::Wheel,
                 from_page::Key, from_page::Text, from_page::Clipboard, from_page::Release>;
using PageMessage =
    std::variant<from_page::Hello, from_page::Size, from_page::Visible, from_page::Confirm, Input>;

/// Throws InputError for anything that the page would not send.
PageMessage parse_page_message(std::string_view text);

/// `more` is further members of the JSON object, each with a comma in front.
std::string to_page(std::string_view kind, std::string_view bytes, std::string_view more = {});

}  // namespace voxscope::serve
