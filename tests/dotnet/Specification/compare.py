"""Compares the two runs of EF Core's specification suites, and fails if Inkwell passes fewer."""

import collections
import sys
from xml.etree import ElementTree


def results_of(path):
    results = ElementTree.parse(path).findall(".//{*}UnitTestResult")
    return {result.get("testName"): result for result in results}


on_sqlite, on_inkwell = results_of(sys.argv[1]), results_of(sys.argv[2])
counts = collections.Counter()
for name, peer in sorted(on_sqlite.items()):
    outcomes = peer.get("outcome"), on_inkwell[name].get("outcome")
    counts[outcomes] += 1
    if outcomes[0] == "Passed" != outcomes[1]:
        print(name, on_inkwell[name].findtext(".//{*}Message", "")[:400], sep="\n  ")
for (sqlite, inkwell), count in sorted(counts.items()):
    print(f"{count}: {sqlite} on SQLite, {inkwell} on Inkwell")
sys.exit(counts["Passed", "Passed"] == 0 or counts["Passed", "Failed"] > 0)
