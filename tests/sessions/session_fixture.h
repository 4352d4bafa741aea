#pragma once

#include <optional>

#include "tests/support/fixture.h"

namespace inkwell::test {

// The rows of all results, or the reason for the failure.
inline Lines RunIn(SqlSession& session, v1::Statement statement, CallOptions options = {}) {
  const auto results = session.Execute(std::move(statement), options);
  if (!results.ok()) return {ToError(results.status()).reason()};
  Lines lines;
  for (const v1::StatementResult& result : *results) lines.append_range(ToLines(result));
  return lines;
}

class SessionTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    session_ = client().OpenSession();
  }

  void TearDown() override {
    session_.reset();
    DaemonTest::TearDown();
  }

  void RestartWith(std::vector<std::string> flags) {
    session_.reset();
    Restart(std::move(flags));
    session_ = client().OpenSession();
  }

  SqlSession& session() { return *session_; }
  v1::SqlState::Transaction transaction() { return session_->state().transaction(); }

  template <typename... Parts>
  Lines Say(std::string_view sql, Parts&&... parts) {
    return RunIn(*session_, Sql(sql, std::forward<Parts>(parts)...));
  }

 private:
  std::optional<SqlSession> session_;
};

}  // namespace inkwell::test
