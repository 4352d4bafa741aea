#pragma once

#include "storage/errors.h"

namespace inkwell::storage {

class Connection;

// Work was not brief; see RequestScope::Terms. Callers never see it.
inline constexpr ErrorKind kNotBrief{Code::kInternal, "NOT_BRIEF"};

// One request's use of a connection: what it may do, and what it has done. It begins by forgetting
// all that SQL could learn about earlier requests. Scopes do not nest. Work outside any is the
// daemon's own, and has no such terms.
class RequestScope {
 public:
  struct Terms {
    bool may_change_schema = false;  // By a user's DDL.
    // Work that may hold the thread for long fails with kNotBrief: large values, statements with
    // long steps, and statements that failed so a moment ago.
    bool brief = false;
  };

  RequestScope(Connection& connection, Terms terms);
  RequestScope(const RequestScope&) = delete;
  ~RequestScope();

  // Whether a statement that writes has been started.
  bool wrote() const { return wrote_; }
  // Whether it has called Connection::AnnounceCommit.
  bool announces_commit() const { return announces_commit_; }

 private:
  friend class Connection;

  Connection& connection_;
  const Terms terms_;
  // The connection notes these, also in a scope that its owner holds as const.
  mutable bool wrote_ = false;
  mutable bool announces_commit_ = false;
  mutable bool timed_ =
      false;  // The brief statement that is running has been checked at least once.
};

}  // namespace inkwell::storage
