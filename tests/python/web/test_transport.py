import json
import os
import ssl
import subprocess

import pytest

from web.served import CLOSE, codes_of, execute

ONE = {"requests": [execute("SELECT 1"), CLOSE]}


def test_only_health_versions_and_the_page_need_no_token(web):
    for path in "/health", "/v2", "/v3", "/", "/main.js?x":
        assert web.ask(path, role=None).status == 200
    for role in None, "unknown":
        for path in "/v2/pipeline", "/v3/cursor", "/rpc/AdminService.GetStatus":
            assert web.ask(path, ONE, role=role).refusal() == (401, "UNAUTHENTICATED")
    reply = web.pipeline(execute("DELETE FROM item"), execute("DROP TABLE item"), role="write")
    assert codes_of(reply) == [None, "ROLE_TOO_LOW"]
    assert web.ask("/rpc/AdminService.Vacuum", {}, role="write").refusal() == (403, "ROLE_TOO_LOW")


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ([], "no authentication"),
        (["--http-allow-origin=*"], "is not an origin"),
        (["--http-allow-origin=https://app.example/"], "with no path"),
    ],
)
def test_an_unsafe_listener_is_refused(daemon, flags, complaint):
    with pytest.raises(AssertionError, match=complaint):
        daemon.start("--http-listen=127.0.0.1:0", *flags)


def test_tokens_do_not_leave_loopback_in_clear_text(web):
    with pytest.raises(AssertionError, match="clear text"):
        web.daemon.start("--http-listen=0.0.0.0:0", f"--token-file={web.token_file}")
    web.restart()


def test_what_is_not_served_says_so(web):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket"}
    assert b"WebSocket is not served" in web.ask("/", headers=upgrade).body
    assert b"replication is not served" in web.ask("/info").body
    assert b"only in JSON" in web.ask("/v3-protobuf").body
    assert web.ask("/v2/pipeline").status == 405
    assert web.ask("/rpc/DatabaseService.Query", {}).refusal() == (404, "UNIMPLEMENTED")
    assert web.ask("/rpc/AdminService.GetStatus", {"typo": 1}).refusal() == (400, "INVALID_REQUEST")


def test_pages_of_other_sites_need_to_be_allowed(web):
    web.restart("--http-allow-origin=https://app.example")
    insert = {"requests": [execute("INSERT INTO item DEFAULT VALUES"), CLOSE]}
    for origin in "https://other.example", "null", "https://app.example.other", "http://127.0.0.1":
        answer = web.ask("/v2/pipeline", insert, headers={"Origin": origin})
        assert answer.refusal() == (403, "FORBIDDEN_ORIGIN")
        assert "Access-Control-Allow-Origin" not in answer.headers
    assert web.rows("SELECT id FROM item") == []
    allowed = {"Origin": "https://app.example"}
    asked = web.ask("/v2/pipeline", role=None, method="OPTIONS", headers=allowed)
    assert "Authorization" in asked.headers["Access-Control-Allow-Headers"]
    for answer in asked, web.ask("/v2/pipeline", insert, headers=allowed):
        assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (
            200,
            allowed["Origin"],
        )


def test_sizes_are_bounded_and_the_refusal_arrives(web):
    web.restart("--max-request-size=1MiB")
    large = b" " * (3 << 20)
    for body in large, iter([large[:4096]] * 700):
        assert web.ask("/v2/pipeline", body).refusal() == (413, "REQUEST_TOO_LARGE")
    assert web.ask("/health", headers={"Cookie": "x" * 17000}).status == 431
    assert web.raw(b"\x16\x03\x01 not HTTP\r\n\r\n").startswith(b"HTTP/1.1 400")
    both = b"POST /v2/pipeline HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n"
    assert web.raw(both).startswith(b"HTTP/1.1 400")


def test_bodies_come_in_every_usual_way(web):
    body = json.dumps(ONE, indent=1).replace("\n", "\r\n").encode()
    expected = web.ask("/v2/pipeline", ONE).body
    assert web.ask("/v2/pipeline", iter([body[:9], body[9:]])).body == expected
    assert web.ask("/v2/pipeline", b"\xef\xbb\xbf" + body + b" " * 100_000).body == expected
    head = f"authorization: bearer {web.tokens['read']}\r\ncontent-length: {len(body)}\r\n"
    first = f"POST /v2/pipeline HTTP/1.1\r\n{head}Expect: 100-continue\r\n\r\n".encode()
    second = f"POST /v2/pipeline HTTP/1.0\r\n{head}\r\n".encode()
    answers = web.raw(first + body + b"HEAD /health HTTP/1.1\r\n\r\n" + second + body)
    assert answers.startswith(b"HTTP/1.1 100 Continue")
    assert (answers.count(b"HTTP/1.1 200"), answers.count(expected)) == (3, 2)
    assert b"SERVING" not in answers


def test_a_client_that_stalls_in_its_body_is_dropped(web):
    web.restart("--read-idle-timeout=1s")
    head = f"POST /v2/pipeline HTTP/1.1\r\nAuthorization: Bearer {web.tokens['read']}\r\n"
    assert web.raw(f"{head}Content-Length: 100\r\n\r\n{{".encode()) == b""


def test_stopping_rolls_back_open_streams_and_ends_idle_connections(web):
    web.pipeline(execute("BEGIN"), execute("INSERT INTO item DEFAULT VALUES"))
    idle = web.send("/health")
    idle.getresponse().read()
    assert web.daemon.stop() == 0
    assert idle.sock.recv(1) == b""
    web.restart()
    assert web.rows("SELECT id FROM item") == []


def new_certificate(path):
    """One file with a key and its certificate."""
    openssl = [f"{os.environ['INKWELL_TOOLS']}/openssl", "req", "-x509", "-newkey", "rsa:2048"]
    names = ["-subj", f"/CN={path.name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*openssl, *names, "-noenc", "-keyout", path, "-out", path], check=True)
    return path


def test_tls_checks_client_certificates_and_follows_its_files(web):
    server, client, renewed = (new_certificate(web.daemon.directory / name) for name in "abc")
    flags = f"--tls-cert={server}", f"--tls-key={server}", f"--tls-client-ca={client}"
    web.restart(*flags, "--tls-client-role=read", tokens=False)

    def ask(trusted, own):
        tls = ssl.create_default_context(cafile=trusted)
        if own:
            tls.load_cert_chain(own)
        return codes_of(
            web.pipeline(execute("SELECT 1"), execute("DELETE FROM item"), role=None, tls=tls)
        )

    assert ask(server, client) == [None, "ROLE_TOO_LOW"]
    for stranger in None, renewed:
        with pytest.raises((ssl.SSLError, ConnectionError)):
            ask(server, stranger)
    renewed.rename(server)
    while True:
        try:
            assert ask(server, client) == [None, "ROLE_TOO_LOW"]
            break
        except ssl.SSLCertVerificationError:
            continue  # The daemon has not read the file yet.
