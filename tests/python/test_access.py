import os
import re
import subprocess

import inkwell
import sqlalchemy
from daemons import fails


def test_tcp_takes_tls_and_a_token(daemon):
    tokens, certificate, key = (daemon.directory / name for name in ("tokens", "cert", "key"))
    subprocess.run(
        [f"{os.environ['INKWELL_TOOLS']}/openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc"]
        + ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        + ["-keyout", key, "-out", certificate],
        check=True,
    )
    token = daemon.command(
        "token", "create", "reader", "--role=read", f"--token-file={tokens}"
    ).strip()
    flags = [f"--tls-cert={certificate}", f"--tls-key={key}", f"--token-file={tokens}"]
    address = re.findall(r"127\.0\.0\.1:\d+", daemon.start("--listen=127.0.0.1:0", *flags))[0]

    db = inkwell.connect(address, token=token, tls=inkwell.Tls(certificate))
    with fails("ROLE_TOO_LOW"):
        db.execute("CREATE TABLE t (a)")
    with fails("UNAUTHENTICATED"):
        inkwell.connect(address, token="wrong", tls=inkwell.Tls(certificate))
    with fails("UNAVAILABLE"):
        inkwell.connect(address, token=token, tls=inkwell.Tls(), wait_for_daemon=False)

    engine = sqlalchemy.create_engine(f"inkwell://:{token}@{address}?ca_file={certificate}")
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT 42").scalar() == 42
    assert token not in repr(engine)
