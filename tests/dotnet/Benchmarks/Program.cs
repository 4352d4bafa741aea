// The C++ benchmark starts both servers, and then this program; see tests/bench/drivers.cc.
using System.Globalization;
using Inkwell.Benchmarks;

var (address, postgres, slowDisk) = (args[0], args[1], args[2] == "slow");
var (runs, seconds) = (int.Parse(args[3], CultureInfo.InvariantCulture), double.Parse(args[4], CultureInfo.InvariantCulture));
Server[] servers = [new InkwellServer(address), new PostgresServer(postgres)];
foreach (var server in servers)
{
    await server.CreateTablesAsync(slowDisk ? 0 : Workloads.Prices);
}
foreach (var (name, run) in Workloads.For(slowDisk))
{
    if (!name.Contains(Environment.GetEnvironmentVariable("WORKLOAD") ?? "", StringComparison.Ordinal))
    {
        continue;
    }
    List<double>[] rates = [[], []];
    for (var round = 0; round <= runs; ++round)
    {
        foreach (var (side, server) in servers.Index())
        {
            rates[side].Add(await run(server, TimeSpan.FromSeconds(round == 0 ? Math.Max(seconds, 2) : seconds)));
        }
    }
    // The first round lets the runtime compile both drivers fully.
    var medians = rates.Select(all => all.Skip(1).Order().ElementAt(runs / 2)).ToArray();
    Console.WriteLine(string.Create(CultureInfo.InvariantCulture, $"| {name} | {medians[0]:N0} | {medians[1]:N0} | {medians[0] / medians[1]:F2} |"));
}
