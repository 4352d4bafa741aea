"""The C++ benchmark starts both servers, and then this program; see tests/bench/drivers.cc."""

import importlib
import os
import statistics
import sys

from servers import Inkwell, Postgres

module, address, postgres, disk, runs, seconds = sys.argv[1:]
suite = importlib.import_module(module)
ours, theirs = Inkwell(address), Postgres(postgres)
for server in ours, theirs:
    server.create_tables(suite.PRICES if disk == "fast" else 0)

for name, own_form, *peers_forms in suite.workloads_for(ours, theirs, slow_disk=disk == "slow"):
    if os.environ.get("WORKLOAD", "") not in name:
        continue
    forms = [own_form, *peers_forms]
    rounds = [[form(float(seconds)) for form in forms] for _ in range(int(runs) + 1)]
    own, *peers = map(statistics.median, zip(*rounds[1:], strict=True))  # The first warms up.
    print(f"| {name} | {own:,.0f} | {max(peers):,.0f} | {own / max(peers):.2f} |")
