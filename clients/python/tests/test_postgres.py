"""Real Postgres errors through psycopg, and a Recourse that loses its own database."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from servers import HANG, Recourse, Relay, Reply, busy

import recourse

PRIVATE = ("payroll_ledger", "badge_code", "zebra-4471", "otter-9032")


@pytest.fixture
def start_server(binary, workdir, cleanup):
    def start(database_url, *flags):
        running = Recourse(binary, f"{workdir}/second", "--database-url", database_url, *flags)
        cleanup.callback(running.kill)
        return running

    return start


def test_no_table_or_value_reaches_the_model(start_server, new_database, peer, connect):
    model = peer(Reply(503, {"error": {"message": "The model is away, so the registry advises."}}))
    server = start_server(new_database(), "--model", "recorder", "--model-base-url", model.url)
    guard = recourse.guard(side_effects="write", client=connect(server.url, server.key))
    url = new_database()
    with psycopg.connect(url) as db:
        db.execute("CREATE TABLE payroll_ledger (badge_code text PRIMARY KEY, paid int DEFAULT 0)")
        db.execute("INSERT INTO payroll_ledger VALUES ('zebra-4471'), ('otter-9032')")
    both_hold_a_lock = threading.Barrier(2)

    @guard
    def pay(first, second):
        with psycopg.connect(url, options="-c deadlock_timeout=50ms") as db:
            db.execute(f"UPDATE payroll_ledger SET paid = paid + 1 WHERE badge_code = '{first}'")
            if recourse.current_attempt().number == 1:
                both_hold_a_lock.wait(20)
            db.execute(f"UPDATE payroll_ledger SET paid = paid + 1 WHERE badge_code = '{second}'")

    @guard
    def hire():
        with psycopg.connect(url) as db:
            db.execute("INSERT INTO payroll_ledger VALUES ('zebra-4471')")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(pay, ["zebra-4471", "otter-9032"], ["otter-9032", "zebra-4471"]))
    with psycopg.connect(url) as db:
        assert db.execute("SELECT paid FROM payroll_ledger").fetchall() == [(2,), (2,)]
    assert [(r["error_code_identified"], r["recommended_action"]) for r in server.log("pay")] == [
        ("40P01", "RETRY")
    ]

    with pytest.raises(recourse.Escalated) as raised:
        hire()
    assert isinstance(raised.value.__cause__, psycopg.errors.UniqueViolation)
    assert [record["error_code_identified"] for record in server.log("hire")] == ["23505"]

    prompts = b"".join(request.body for request in model.requests).decode()
    assert "deadlock detected" in prompts
    assert "duplicate key" in prompts
    assert [word for word in PRIVATE if word in prompts + str(raised.value)] == []


def test_advice_is_followed_while_recourse_has_no_database(
    start_server, server, new_database, connect, peer, fetch
):
    relay = Relay(f"{server.data_dir}/postgres/.s.PGSQL.5432")
    second = start_server(new_database().partition("?")[0].replace("@", f"@127.0.0.1:{relay.port}"))
    client = connect(second.url, second.key)
    relay.cut()

    def run(api, side_effects, **settings):
        return recourse.guard(side_effects=side_effects, client=client, **settings)(fetch)(api.url)

    assert run(peer(busy(), Reply()), "none") == "ok"

    api = peer(busy())
    with pytest.raises(recourse.Escalated) as raised:
        run(api, "none")
    assert (len(api.requests), raised.value.incident_id) == (4, None)

    api = peer(HANG)
    with pytest.raises(recourse.Escalated):
        run(api, "write", timeout=0.3)
    assert len(api.requests) <= 1
