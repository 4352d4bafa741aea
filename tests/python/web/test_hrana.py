import json
import random
import sqlite3

import pytest
from daemons import ENDLESS

from web.served import CLOSE, codes_of, execute, rows_of

TAGS = "SELECT tag FROM item ORDER BY id"
STATEMENTS = [
    "BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT a", "RELEASE a", "ROLLBACK TO a", TAGS,
    "PRAGMA foreign_keys", "SELECT * FROM missing", "DELETE FROM item WHERE id % 3 = 0;",
    "INSERT INTO item (tag) VALUES ({0})", "INSERT INTO item (tag) VALUES ({0}) RETURNING id",
    ENDLESS + " SELECT i, hex(zeroblob(500)) FROM n LIMIT {0} * 15",
]  # fmt: skip


def condition_for(choose, step, depth=0):
    kind = choose.choice(
        ["ok", "ok", "error", "is_autocommit", "not", "and", "or"][: 7 - depth * 2]
    )
    if kind in ("ok", "error"):
        return {"type": kind, "step": choose.randrange(max(0, step - 3), step)}
    if kind == "not":
        return {"type": kind, "cond": condition_for(choose, step, depth + 1)}
    count = 0 if kind == "is_autocommit" else choose.randrange(3)
    return {"type": kind, "conds": [condition_for(choose, step, depth + 1) for _ in range(count)]}


def outcomes_in_sqlite(db, steps):
    """For each step its rows, "error" or None."""
    outcomes = []

    def holds(condition):
        match condition["type"]:
            case "ok":
                return isinstance(outcomes[condition["step"]], list)
            case "error":
                return outcomes[condition["step"]] == "error"
            case "not":
                return not holds(condition["cond"])
            case "is_autocommit":
                return not db.in_transaction
        return (all if condition["type"] == "and" else any)(map(holds, condition["conds"]))

    def run(sql):
        try:
            return [tuple(map(str, row)) for row in db.execute(sql)]
        except sqlite3.Error:
            return "error"

    for step in steps:
        runs = not step["condition"] or holds(step["condition"])
        outcomes.append(run(step["stmt"]["sql"]) if runs else None)
    return outcomes


def outcomes_of_batch(web, steps, baton):
    reply = web.pipeline({"type": "batch", "batch": {"steps": steps}}, baton=baton)
    result = reply["results"][0]["response"]["result"]
    pairs = zip(result["step_results"], result["step_errors"], strict=True)
    return reply["baton"], [rows_of(rows) if rows else error and "error" for rows, error in pairs]


def outcomes_of_cursor(web, steps, baton):
    body = web.ask("/v3/cursor", {"baton": baton, "batch": {"steps": steps}}).body
    first, *entries = map(json.loads, body.splitlines())
    outcomes = [None] * len(steps)
    for entry in entries:
        if entry["type"] == "step_begin":
            step, rows = entry["step"], []
        elif entry["type"] == "row":
            rows.append(entry["row"])
        elif entry["type"] == "step_end":
            outcomes[step] = rows_of({"rows": rows})
        else:
            outcomes[entry["step"]] = "error"
    return first["baton"], outcomes


@pytest.mark.parametrize("outcomes_of", [outcomes_of_batch, outcomes_of_cursor])
@pytest.mark.parametrize("seed", range(3))
def test_conditional_batches_have_the_outcomes_that_sqlite_gives(web, outcomes_of, seed):
    web.restart("--event-loops=3", "--write-idle-timeout=1m")
    theirs = sqlite3.connect(":memory:", isolation_level=None)
    theirs.executescript(
        "PRAGMA foreign_keys=ON; CREATE TABLE item (id INTEGER PRIMARY KEY, tag TEXT UNIQUE)"
    )
    choose, baton = random.Random(seed), None
    for _ in range(40):
        steps = [
            {
                "condition": condition_for(choose, index)
                if index and choose.random() < 0.6
                else None,
                "stmt": {"sql": choose.choice(STATEMENTS).format(choose.randrange(25))},
            }
            for index in range(choose.randrange(15))
        ]
        baton, ours = outcomes_of(web, steps, baton)
        assert ours == outcomes_in_sqlite(theirs, steps), steps


def test_a_baton_works_once_and_only_with_its_token(web):
    baton = web.pipeline(execute("BEGIN"), execute("INSERT INTO item (tag) VALUES ('a')"))["baton"]
    commit = {"baton": baton, "requests": [execute("COMMIT")]}
    assert web.ask("/v2/pipeline", commit, role="write").refusal() == (400, "STREAM_EXPIRED")
    assert web.rows(TAGS) == []
    following = web.ask("/v2/pipeline", commit).json()["baton"]
    assert web.rows(TAGS) == [("a",)]
    assert web.ask("/v2/pipeline", commit).refusal() == (400, "STREAM_EXPIRED")
    reply = web.pipeline(
        execute("SELECT last_insert_rowid()"), CLOSE, execute(TAGS), baton=following
    )
    assert rows_of(reply["results"][0]["response"]["result"]) == [("1",)]
    assert (codes_of(reply), reply["baton"]) == ([None, None, "INVALID_REQUEST"], None)


def test_closing_a_stream_or_revoking_its_token_rolls_back(web):
    web.restart("--write-idle-timeout=1h", "--write-contended-timeout=1h")
    begun = execute("BEGIN"), execute("INSERT INTO item (tag) VALUES ('lost')")
    web.pipeline(*begun, CLOSE)
    web.pipeline(*begun, role="write")
    lines = web.token_file.read_text().splitlines(keepends=True)
    kept = web.token_file.with_suffix(".new")
    kept.write_text("".join(line for line in lines if not line.startswith("write")))
    kept.rename(web.token_file)
    web.rows("INSERT INTO item (tag) VALUES ('kept')")
    assert web.rows(TAGS) == [("kept",)]


def test_stored_sql_belongs_to_its_stream(web):
    store = {"type": "store_sql", "sql_id": 7, "sql": "SELECT 1"}
    use = {"type": "execute", "stmt": {"sql_id": 7}}
    reply = web.pipeline(store, use, store)
    assert codes_of(reply) == [None, None, "INVALID_REQUEST"]
    assert codes_of(web.pipeline(use)) == ["INVALID_REQUEST"]
    forget = {"type": "close_sql", "sql_id": 7}
    reply = web.pipeline(use, forget, use, forget, baton=reply["baton"])
    assert codes_of(reply) == [None, None, "INVALID_REQUEST", None]


def test_a_statement_is_described_and_does_not_run(web):
    texts = "DELETE FROM item WHERE id IN (?, :id, ?4) RETURNING tag", "EXPLAIN SELECT 1", "BEGIN"
    requests = [{"type": "describe", "sql": sql} for sql in texts]
    results = web.pipeline(*requests, {"type": "get_autocommit"})["results"]
    delete, explain, begin, state = (result["response"] for result in results)
    assert delete["result"] == {
        "params": [{"name": None}, {"name": ":id"}, {"name": None}, {"name": "?4"}],
        "cols": [{"name": "tag", "decltype": "TEXT"}],
        "is_explain": False,
        "is_readonly": False,
    }
    assert explain["result"]["is_explain"] and explain["result"]["is_readonly"]
    assert begin["result"]["cols"] == [] and state["is_autocommit"]


def test_an_execute_takes_one_statement_and_a_sequence_several(web):
    script = "INSERT INTO item (tag) VALUES (';'); SELECT 1; SELEC; DELETE FROM item"
    trigger = "CREATE TRIGGER t AFTER DELETE ON item BEGIN SELECT 1; SELECT 2; END; ; -- one"
    reply = web.pipeline(
        execute(script), {"type": "sequence", "sql": script}, execute(trigger), execute("-- none")
    )
    assert codes_of(reply) == ["SQL_MANY_STATEMENTS", "INVALID_SQL", None, None]
    assert web.rows(TAGS) == [(";",)]


def test_a_result_that_is_too_large_fails_with_its_transaction(web):
    web.restart("--max-response-size=64KiB")
    large = execute(f"{ENDLESS} SELECT i FROM n")
    insert = execute("INSERT INTO item (tag) VALUES ('lost')")
    reply = web.pipeline(
        large, execute("BEGIN"), insert, large, execute("COMMIT"), execute("ROLLBACK")
    )
    too_large = "RESPONSE_TOO_LARGE"
    assert codes_of(reply) == [too_large, None, None, too_large, "TRANSACTION_FAILED", None]
    assert web.rows(TAGS) == []
    unwanted = execute(f"{ENDLESS} SELECT i FROM n LIMIT 100000", want_rows=False)
    assert web.pipeline(unwanted)["results"][0]["response"]["result"]["rows"] == []


def test_a_statement_has_a_deadline_and_is_counted(web):
    web.restart("--default-deadline=1s")
    reply = web.pipeline(execute(f"{ENDLESS} SELECT count(*) FROM n"), execute(TAGS))
    assert codes_of(reply) == ["TIMED_OUT", None]
    listed = web.ask("/rpc/AdminService.ListStatements", {}).json()["statements"]
    assert {each["sql"]: each["calls"] for each in listed}[TAGS] == "1"


def test_a_client_that_hangs_up_stops_its_statement(web):
    web.restart("--default-deadline=1h")
    endless = execute(f"INSERT INTO item (tag) {ENDLESS} SELECT max(i) FROM n")
    connection = web.send("/v2/pipeline", {"requests": [endless]}, role="write")
    web.daemon.await_activity("'caller': 'write'")
    connection.close()
    assert web.rows("INSERT INTO item (tag) VALUES ('a') RETURNING id") == [("1",)]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (b"", "not JSON"),
        (b'{"requests": []} x', "at byte 17"),
        (b'{"requests": [], "a": "\xff"}', "not JSON in UTF-8"),
        (b"[" * 100_000, "nested at most 64"),
        ({}, "requests must be an array"),
        ({"requests": [{"type": "open_stream"}]}, "requests[0].type must be one of execute, batch"),
        ({"requests": [execute("SELECT 1", sql_id=1)]}, "sql must be left out"),
        ({"requests": [execute("SELECT ?", args=[1])]}, "requests[0].stmt.args[0].type must be"),
        (
            {"requests": [execute("SELECT ?", args=[{"type": "integer", "value": str(2**63)}])]},
            "value must be a 64-bit integer",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_body_is_refused_with_its_place(web, body, complaint):
    answer = web.ask("/v2/pipeline", body)
    assert answer.refusal() == (400, "INVALID_REQUEST")
    assert complaint in answer.json()["message"]
