using System.Data.Common;
using Inkwell.Data;
using Microsoft.EntityFrameworkCore;
using Npgsql;
using NpgsqlTypes;

namespace Inkwell.Benchmarks;

internal sealed record Price(long Id, string Symbol, decimal Close, long Volume);

internal sealed class Note
{
    public long Id { get; set; }

    public string Body { get; set; } = "";
}

internal sealed class Market(DbContextOptions options) : DbContext(options)
{
    public DbSet<Price> Prices => Set<Price>();

    public DbSet<Note> Notes => Set<Note>();
}

/// <summary>What differs between the two: each gets the fastest form that its driver documents.</summary>
internal abstract class Server(DbDataSource source, DbContextOptions options)
{
    public DbDataSource Source => source;

    /// <summary>How SQL names its first parameter.</summary>
    public abstract string Mark { get; }

    public Market NewMarket() => new(options);

    public async Task CreateTablesAsync(int prices)
    {
        await using var market = NewMarket();
        await market.Database.EnsureCreatedAsync();
        await market.Database.ExecuteSqlRawAsync(LoadTable);
        await LoadAsync("Prices", Workloads.MakePrices(prices));
        await market.Database.ExecuteSqlRawAsync(AfterLoad);
    }

    public abstract Task LoadAsync(string table, Price[] prices);

    protected abstract string LoadTable { get; }

    protected abstract string AfterLoad { get; }
}

internal sealed class InkwellServer(InkwellDataSource source) : Server(source, new DbContextOptionsBuilder().UseInkwell(source).Options)
{
    public InkwellServer(string address)
        : this(new InkwellDataSource($"Address={address}"))
    {
    }

    public override string Mark => "?1";

    protected override string LoadTable => """
        CREATE TABLE "Loaded" ("Id" INTEGER PRIMARY KEY, "Symbol" TEXT, "Close" TEXT COLLATE exact_decimal, "Volume" INTEGER)
        """;

    protected override string AfterLoad => "ANALYZE";

    public override async Task LoadAsync(string table, Price[] prices)
    {
        await using var connection = await source.OpenConnectionAsync();
        await connection.BulkInsertAsync(
            table, ["Id", "Symbol", "Close", "Volume"], prices, (row, price) => row.Add(price.Id).Add(price.Symbol).Add(price.Close).Add(price.Volume));
    }
}

internal sealed class PostgresServer(NpgsqlDataSource source) : Server(source, new DbContextOptionsBuilder().UseNpgsql(source).Options)
{
    public PostgresServer(string directory)
        : this(NpgsqlDataSource.Create($"Host={directory};Username=postgres;Max Auto Prepare=50;No Reset On Close=true"))
    {
    }

    public override string Mark => "$1";

    protected override string LoadTable => """CREATE TABLE "Loaded" ("Id" bigint PRIMARY KEY, "Symbol" text, "Close" numeric, "Volume" bigint)""";

    protected override string AfterLoad => "VACUUM ANALYZE";

    public override async Task LoadAsync(string table, Price[] prices)
    {
        await using var connection = await source.OpenConnectionAsync();
        await using var copy = await connection.BeginBinaryImportAsync($"""COPY "{table}" ("Id", "Symbol", "Close", "Volume") FROM STDIN BINARY""");
        foreach (var price in prices)
        {
            copy.StartRow();
            copy.Write(price.Id, NpgsqlDbType.Bigint);
            copy.Write(price.Symbol, NpgsqlDbType.Text);
            copy.Write(price.Close, NpgsqlDbType.Numeric);
            copy.Write(price.Volume, NpgsqlDbType.Bigint);
        }
        await copy.CompleteAsync();
    }
}
