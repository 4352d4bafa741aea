// Another workload, while one backup after another is streamed out of the server.
#include <thread>

#include "tests/bench/run_program.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

class BackupWorkload final : public Workload {
 public:
  BackupWorkload(std::unique_ptr<Workload> workload, const Plan& plan)
      : workload_(std::move(workload)), basebackup_(plan.postgres + "/bin/pg_basebackup") {}

  absl::Status Load(Database& database) override { return workload_->Load(database); }

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    Client client(inkwell.options());
    return Beside([&] { return StreamBackup(client); },
                  [&] { return workload_->RunInkwell(inkwell, time); });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    const auto backup = [this, &postgres] {
      return RunProgram({basebackup_, "--dbname", postgres.server().connection_string(),
                         "--pgdata=-", "--format=tar", "--wal-method=none", "--checkpoint=fast"})
          .status();
    };
    std::vector<Form> forms = workload_->PostgresForms(postgres);
    for (Form& form : forms) {
      form = {form.name + ", pg_basebackup", [backup, run = form.run](Seconds time) {
                return Beside(backup, std::bind_front(run, time));
              }};
    }
    return forms;
  }

 private:
  static absl::StatusOr<Sample> Beside(const std::function<absl::Status()>& backup,
                                       const std::function<absl::StatusOr<Sample>()>& run) {
    absl::Status status;
    std::jthread backups([&](const std::stop_token& stop) {
      while (status.ok() && !stop.stop_requested()) status = backup();
    });
    absl::StatusOr<Sample> sample = run();
    backups.request_stop();
    backups.join();
    ABSL_RETURN_IF_ERROR(status);
    return sample;
  }

  static absl::Status StreamBackup(Client& client) {
    const auto stream = client.Backup();
    int64_t announced = 0, received = 0;
    for (v1::BackupResponse part; stream->Read(part);) {
      announced += part.total_bytes();
      received += std::ssize(part.data());
    }
    ABSL_RETURN_IF_ERROR(stream->status());
    return ExpectEqual("the size of a backup", received, announced);
  }

  const std::unique_ptr<Workload> workload_;
  const std::string basebackup_;
};

}  // namespace

std::unique_ptr<Workload> DuringBackups(std::unique_ptr<Workload> workload, const Plan& plan) {
  return std::make_unique<BackupWorkload>(std::move(workload), plan);
}

}  // namespace inkwell::bench
