#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/history/dice.h"
#include "tests/support/fixture.h"

namespace inkwell::test {

// Makes each kind of write that is safe to retry, retries until it is acknowledged, and remembers
// what the database must hold from then on. Anything else that it is told fails the test.
class RetryingCaller {
 public:
  static absl::Status CreateSchema(Client& client);

  // Even numbers use a Pipeline, and odd ones unary calls. `on_acknowledged` runs as soon as a
  // write has been.
  RetryingCaller(const std::string& address, int number, std::function<void()> on_acknowledged);

  // One new write, and sometimes an old one again.
  void Act();

  // Checks the caller's item and entity, and that each of its writes replays.
  void CheckStoredState();

  // Emission ids start with this.
  const std::string& prefix() const { return prefix_; }
  const Lines& emitted() const { return emitted_; }
  // The value that each of its increments gave the shared counter, by the id of the write.
  const std::map<std::string, int64_t>& increments() const { return increments_; }
  int64_t writes() const { return std::ssize(replays_); }
  // Writes that committed in a daemon that did not live to say so.
  int64_t lost_replies() const { return lost_replies_; }

 private:
  // Sends an acknowledged write again, and expects its first answer.
  using Replay = std::function<void()>;

  void Execute(const std::string& id);
  void Commit(const std::string& id);
  void UpsertEntity(const std::string& id);
  void Transact(const std::string& id);
  absl::Status TryTransaction(const std::string& id);
  void IncrementInSession(const std::string& id);
  void Acknowledged(bool replayed, Replay replay);

  const std::string prefix_;
  const std::function<void()> on_acknowledged_;
  Client client_;
  Dice dice_;
  std::vector<Replay> replays_;
  Lines emitted_;
  std::map<std::string, int64_t> increments_;
  // Each commit and upsert is conditional on the one before, so a loss or a repeat breaks the
  // chain.
  v1::Receipt last_receipt_;
  v1::Entity last_entity_;
  int64_t lost_replies_ = 0;
};

}  // namespace inkwell::test
