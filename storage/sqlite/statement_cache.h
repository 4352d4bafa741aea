#pragma once

#include <absl/container/flat_hash_map.h>

#include <list>
#include <memory>
#include <string_view>
#include <utility>

#include "storage/settings.h"
#include "storage/sqlite/statement.h"

namespace inkwell::storage {

// The most recently used programs of one connection, bounded by their memory.
class StatementCache {
 public:
  // Null if there is none, or if it is in use.
  std::shared_ptr<Program> Find(std::string_view sql, Trust trust) {
    const auto found = index_.find(Key(sql, trust));
    if (found == index_.end() || found->second->use_count() > 1) return nullptr;
    recent_.splice(recent_.begin(), recent_, found->second);
    return recent_.front();
  }

  void Add(const std::shared_ptr<Program>& program) {
    const Key key(program->sql, program->trust);
    if (program->memory > kMaxMemory / 4 || index_.contains(key)) return;
    recent_.push_front(program);
    index_.emplace(key, recent_.begin());
    memory_ += program->memory;
    while (memory_ > kMaxMemory) {
      const Program& oldest = *recent_.back();
      memory_ -= oldest.memory;
      index_.erase(Key(oldest.sql, oldest.trust));
      recent_.pop_back();
    }
  }

  void DropUsersPrograms() {
    std::erase_if(recent_, [this](const std::shared_ptr<Program>& program) {
      if (program->trust != Trust::kUser) return false;
      memory_ -= program->memory;
      index_.erase(Key(program->sql, program->trust));
      return true;
    });
  }

 private:
  using Key = std::pair<std::string_view, Trust>;
  using List = std::list<std::shared_ptr<Program>>;

  static constexpr size_t kMaxMemory = 4 * kMiB;

  List recent_;
  absl::flat_hash_map<Key, List::iterator> index_;
  size_t memory_ = 0;
};

}  // namespace inkwell::storage
