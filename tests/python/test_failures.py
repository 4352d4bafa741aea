import asyncio
import threading

import inkwell
import inkwell.aio
import pytest
from daemons import ENDLESS, REPOSITORY, fails

LINES = (REPOSITORY / "tests/client/failure_scenarios.txt").read_text().splitlines()
INSERT = "INSERT INTO item (tag) VALUES ('a')"


@pytest.mark.parametrize("framed", [True, False])
@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_a_shared_scenario_has_its_outcome(daemon, db, tags, line, framed):
    request, stage, event, outcome, rows = line.split()
    flags = [] if framed else ["--framed-socket=false"]
    daemon.start(*flags)
    read = inkwell.Transaction(read_only=True).sql("SELECT 1")
    write = inkwell.Transaction("key" if request == "keyed" else "").sql(INSERT)

    async def scenario():
        caller = inkwell.aio.Connection(
            daemon.address, {"timeout": 2 if event == "deadline" else 60}
        )
        if stage == "unsent":
            daemon.kill()
        elif stage == "queued":
            db.execute("BEGIN")
        else:
            await caller.run(read)
            daemon.freeze()
        call = asyncio.create_task(caller.run(read if request == "read" else write))
        for _ in "start", "send":
            await asyncio.sleep(0)
        if stage == "queued":
            daemon.await_activity("INSERT")
        if event == "restart":
            daemon.start(*flags)
        elif event == "close":
            caller._session.channel.close()
        try:
            await call
        except inkwell.Error as error:
            return error.reason
        return "OK"

    assert asyncio.run(scenario()) == outcome
    daemon.start()
    assert rows in ("?", str(len(tags())))


def test_an_idle_connection_survives_a_restart(daemon, db, tags):
    daemon.start()
    with db:
        db.execute(INSERT)
    assert tags() == ["a"]


def test_a_lost_transaction_commits_nothing(daemon, db, tags):
    db.execute(INSERT)
    daemon.start()
    for step in lambda: db.execute("INSERT INTO item (tag) VALUES ('b')"), db.commit:
        with fails("TRANSACTION_FAILED", inkwell.OperationalError) as caught:
            step()
        assert caught.value.transient
    db.rollback()
    with db:
        db.execute("INSERT INTO item (tag) VALUES ('c')")
    assert tags() == ["c"]


def test_another_thread_can_interrupt_but_not_share(daemon, db):
    def interfere():
        daemon.await_activity("RECURSIVE")
        try:
            with fails("INVALID_REQUEST", match="in use"):
                db.execute("SELECT 1")
        finally:
            db.interrupt()

    thread = threading.Thread(target=interfere)
    thread.start()
    with fails("CANCELLED"):
        db.execute(f"{ENDLESS} SELECT count(*) FROM n")
    thread.join()
    assert db.execute("SELECT 1").fetchone() == (1,)
