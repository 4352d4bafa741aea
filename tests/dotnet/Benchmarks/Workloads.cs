using System.Data.Common;
using System.Diagnostics;
using Microsoft.EntityFrameworkCore;

namespace Inkwell.Benchmarks;

/// <summary>Gives operations or rows a second.</summary>
internal delegate Task<double> Workload(Server server, TimeSpan time);

internal static class Workloads
{
    public const int Prices = 500_000;

    private const string Columns = """SELECT "Id", "Symbol", "Close", "Volume" FROM "Prices" """;
    private static readonly string Body = new('x', 100);

    public static Price[] MakePrices(int count) =>
        [.. Enumerable.Range(1, count).Select(i => new Price(i, $"S{i % 500}", (500 + (i * 37L % 75_000)) * 0.01m, i % 5000))];

    public static (string Name, Workload Run)[] For(bool slowDisk) => slowDisk
        ? [("16 threads: insert and commit, slow disk", Threads(16, InsertAndCommit))]
        : [
            ("one thread: point read", Threads(1, Read)),
            ("one task: point read", Tasks(1, ReadAsync)),
            ("one thread: insert and commit", Threads(1, InsertAndCommit)),
            ("16 threads: insert and commit", Threads(16, InsertAndCommit)),
            ("64 tasks: insert", Tasks(64, InsertAsync)),
            ("64 tasks: point read", Tasks(64, ReadAsync)),
            ("500,000 rows into objects", Tasks(1, ScanAsync, Prices)),
            ("bulk load of 500,000 rows", LoadAsync),
            ("EF Core: save one", Tasks(1, SaveAsync)),
            ("EF Core: load one", Tasks(1, server => LoadWithOrmAsync(server, 1))),
            ("EF Core: load 10,000", Tasks(1, server => LoadWithOrmAsync(server, 10_000), 10_000)),
        ];

    private static Workload Tasks(int count, Func<Server, Task> step, int rows = 1) => async (server, time) =>
    {
        var clock = Stopwatch.StartNew();
        var steps = await Task.WhenAll(Enumerable.Range(0, count).Select(_ => Task.Run(async () =>
        {
            long done = 0;
            for (; clock.Elapsed < time; ++done)
            {
                await step(server);
            }
            return done;
        })));
        return steps.Sum() * rows / clock.Elapsed.TotalSeconds;
    };

    private static Workload Threads(int count, Action<Server> step) => async (server, time) =>
    {
        var clock = Stopwatch.StartNew();
        long Work()
        {
            long done = 0;
            for (; clock.Elapsed < time; ++done)
            {
                step(server);
            }
            return done;
        }
        var steps = await Task.WhenAll(Enumerable.Range(0, count).Select(_ => Task.Factory.StartNew(Work, TaskCreationOptions.LongRunning)));
        return steps.Sum() / clock.Elapsed.TotalSeconds;
    };

    private static DbCommand Command(DbConnection connection, string sql, object value)
    {
        var command = connection.CreateCommand();
        var parameter = command.CreateParameter();
        (command.CommandText, parameter.Value) = (sql, value);
        command.Parameters.Add(parameter);
        return command;
    }

    private static DbCommand ReadCommand(Server server, DbConnection connection) =>
        Command(connection, $"""{Columns} WHERE "Id" = {server.Mark}""", Random.Shared.NextInt64(Prices) + 1);

    private static DbCommand InsertCommand(Server server, DbConnection connection) =>
        Command(connection, $"""INSERT INTO "Notes" ("Body") VALUES ({server.Mark})""", Body);

    private static Price PriceOf(DbDataReader row) => new(row.GetInt64(0), row.GetString(1), row.GetDecimal(2), row.GetInt64(3));

    private static void Read(Server server)
    {
        using var connection = server.Source.OpenConnection();
        using var command = ReadCommand(server, connection);
        using var reader = command.ExecuteReader();
        Trace.Assert(reader.Read() && PriceOf(reader).Id > 0);
    }

    private static async Task ReadAsync(Server server)
    {
        await using var connection = await server.Source.OpenConnectionAsync();
        await using var command = ReadCommand(server, connection);
        await using var reader = await command.ExecuteReaderAsync();
        Trace.Assert(await reader.ReadAsync() && PriceOf(reader).Id > 0);
    }

    private static void InsertAndCommit(Server server)
    {
        using var connection = server.Source.OpenConnection();
        using var transaction = connection.BeginTransaction();
        using var command = InsertCommand(server, connection);
        Trace.Assert(command.ExecuteNonQuery() == 1);
        transaction.Commit();
    }

    private static async Task InsertAsync(Server server)
    {
        await using var connection = await server.Source.OpenConnectionAsync();
        await using var command = InsertCommand(server, connection);
        Trace.Assert(await command.ExecuteNonQueryAsync() == 1);
    }

    private static async Task ScanAsync(Server server)
    {
        await using var command = server.Source.CreateCommand(Columns);
        await using var reader = await command.ExecuteReaderAsync();
        var all = new List<Price>();
        while (await reader.ReadAsync())
        {
            all.Add(PriceOf(reader));
        }
        Trace.Assert(all.Count == Prices);
    }

    /// <summary>One load into an empty table, however long that takes.</summary>
    private static async Task<double> LoadAsync(Server server, TimeSpan time)
    {
        var prices = MakePrices(Prices);
        await using var empty = server.Source.CreateCommand(server is PostgresServer ? """TRUNCATE "Loaded" """ : """DELETE FROM "Loaded" """);
        await empty.ExecuteNonQueryAsync();
        var clock = Stopwatch.StartNew();
        await server.LoadAsync("Loaded", prices);
        return Prices / clock.Elapsed.TotalSeconds;
    }

    private static async Task SaveAsync(Server server)
    {
        await using var market = server.NewMarket();
        market.Add(new Note { Body = Body });
        Trace.Assert(await market.SaveChangesAsync() == 1);
    }

    private static async Task LoadWithOrmAsync(Server server, int count)
    {
        await using var market = server.NewMarket();
        var first = Random.Shared.NextInt64(Prices - count) + 1;
        var prices = market.Prices.AsNoTracking();
        prices = count == 1 ? prices.Where(price => price.Id == first) : prices.Where(price => price.Id >= first && price.Id < first + count);
        Trace.Assert((await prices.ToListAsync()).Count == count);
    }
}
