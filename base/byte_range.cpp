#include "base/byte_range.hpp"

#include "base/error.hpp"

namespace voxscope {

std::pair<std::int64_t, std::int64_t> ByteRange::within(std::int64_t length) const {
  if (kind == Kind::all) {
    if (length > size) refuse("it is too long: at most {} bytes are expected", size);
    return {0, length};
  }
  if (size > length - offset)
    refuse("truncated: it needs {} bytes, but has {}", offset + size, length);
  return {kind == Kind::last ? length - size : offset, size};
}

}  // namespace voxscope
