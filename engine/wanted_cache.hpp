#pragma once

#include <algorithm>
#include <list>

namespace voxscope {

/// Keeps each value for as long as it is asked for in every round. For a handful of them.
template <class Key, class Value>
class WantedCache {
 public:
  /// Calls `make()` if the key is new.
  template <class Make>
  Value& want(const Key& key, const Make& make) {
    auto entry = std::ranges::find(entries_, key, &Entry::key);
    if (entry == entries_.end()) entry = entries_.insert(entry, {key, make()});
    entry->is_wanted = true;
    return entry->value;
  }

  void end_round() {
    entries_.remove_if([](Entry& entry) { return !std::exchange(entry.is_wanted, false); });
  }

  void for_each(const auto& visit) const { std::ranges::for_each(entries_, visit, &Entry::value); }

 private:
  struct Entry {
    Key key;
    Value value;
    bool is_wanted = false;
  };

  std::list<Entry> entries_;
};

}  // namespace voxscope
