using System.ComponentModel.DataAnnotations;
using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.Diagnostics;
using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.EntityFrameworkCore.Migrations;

namespace Inkwell.Tests;

public sealed class EntityFrameworkTests : DaemonTest
{
    private static readonly decimal[] Closes = [9.50m, 10.25m, 751.5m, 99.99m, 9.5m, 0.1m, 12345678901234567.89m];

    [Fact]
    public async Task DecimalsSumSortAndGroupExactly()
    {
        await using var market = await Filled();
        var closes = market.Prices.Select(price => price.Close);
        Assert.Equal(Closes.Order(), await closes.OrderBy(close => close).ToListAsync());
        Assert.Equal((Closes.Sum(), Closes.Max(), Closes.Min()), (closes.Sum(), closes.Max(), closes.Min()));
        Assert.Equal(6, closes.Distinct().Count());
        Assert.Equal(2, closes.Count(close => close == 9.500m));
        var floor = 10m;
        var small = closes.Where(close => close > floor && close < 1000).OrderBy(close => close);
        Assert.Equal(Math.Round((10.25m + 751.5m + 99.99m) / 3, 16), small.Average());
        Assert.Equal(small.AsEnumerable().Select(close => ((close * 2) - 1) / 4 % 3), small.Select(close => ((close * 2) - 1) / 4 % 3));
        Assert.Equal([10.2m, 100m, 751.5m], small.Select(close => Math.Round(close, 1)));
    }

    [Fact]
    public async Task InstantsCompareAndSortByTime()
    {
        await using var market = await Filled();
        var asOf = DateTimeOffset.UnixEpoch.AddMinutes(3);
        Assert.Equal(Closes[3], market.Prices.Single(price => price.At == asOf).Close);
        Assert.Equal(Closes[..4].Reverse(), market.Prices.Where(price => price.At <= asOf).OrderByDescending(price => price.At).Select(price => price.Close));
        Assert.Equal(Closes[^1], market.Listings.Select(listing => listing.Prices.OrderBy(price => price.ListingId).ThenBy(price => price.At).Last().Close).Single());
    }

    [Fact]
    public async Task AStaleTokenUndoesTheWholeSave()
    {
        await using var market = await Filled();
        var listing = await market.Listings.Include(listing => listing.Prices).AsSplitQuery().SingleAsync();
        await market.Listings.ExecuteUpdateAsync(set => set.SetProperty(other => other.Version, 5));
        listing.Prices.ForEach(price => price.Close += 1);
        listing.Name = "other";
        await Assert.ThrowsAsync<DbUpdateConcurrencyException>(() => market.SaveChangesAsync());
        Assert.Equal(Closes.Sum(), market.Prices.Sum(price => price.Close));
        market.ChangeTracker.Clear();
        market.AddRange(new Listing { Id = 7, Name = "new" }, new Price { Id = 99, ListingId = 7 }, new Price { Id = 100, ListingId = 8 });
        Assert.IsType<InkwellException>((await Assert.ThrowsAsync<DbUpdateException>(() => market.SaveChangesAsync())).InnerException);
        Assert.Single(market.Listings);
    }

    [Fact]
    public async Task AMigrationThatRebuildsATableKeepsChildRows()
    {
        await using var market = NewMarket();
        await market.Database.MigrateAsync("20270104000000_Create");
        Connection.Execute("INSERT INTO Listings VALUES (1, NULL, 0); INSERT INTO Prices VALUES (1, 1, '1.5', '2027-01-04T00:00:00Z')");
        await market.Database.MigrateAsync();
        Assert.Equal(2, (await market.Database.GetAppliedMigrationsAsync()).Count());
        Assert.Equal(1.5m, Assert.Single(market.Listings.Include(listing => listing.Prices).Single(listing => listing.Name == "").Prices).Close);
        await market.Listings.ExecuteDeleteAsync();
        Assert.Empty(market.Prices);
    }

    /// <summary>The later the moment, the earlier its local time.</summary>
    private static Price PriceAt(decimal close, int minute) =>
        new() { Close = close, At = DateTimeOffset.UnixEpoch.AddMinutes(minute).ToOffset(TimeSpan.FromHours(-minute)) };

    private Market NewMarket() => new(new DbContextOptionsBuilder<Market>()
        .UseInkwell(Source)
        .ConfigureWarnings(warnings => warnings.Ignore(RelationalEventId.PendingModelChangesWarning))
        .Options);

    private async Task<Market> Filled()
    {
        var market = NewMarket();
        await market.Database.EnsureDeletedAsync();
        Assert.True(await market.Database.EnsureCreatedAsync());
        market.Add(new Listing { Name = "ACME", Prices = [.. Closes.Select(PriceAt)] });
        Assert.Equal(8, await market.SaveChangesAsync());
        market.ChangeTracker.Clear();
        return market;
    }

    private sealed class Market(DbContextOptions options) : DbContext(options)
    {
        public DbSet<Listing> Listings => Set<Listing>();

        public DbSet<Price> Prices => Set<Price>();
    }

    private sealed class Listing
    {
        public int Id { get; set; }

        public string Name { get; set; } = "";

        [ConcurrencyCheck]
        public int Version { get; set; }

        public List<Price> Prices { get; set; } = [];
    }

    private sealed class Price
    {
        public int Id { get; set; }

        public int ListingId { get; set; }

        public decimal Close { get; set; }

        public DateTimeOffset At { get; set; }
    }

    [DbContext(typeof(Market))]
    [Migration("20270104000000_Create")]
    private sealed class Create : Migration
    {
        protected override void Up(MigrationBuilder migrationBuilder) => migrationBuilder.Sql("""
            CREATE TABLE Listings (Id INTEGER PRIMARY KEY, Name TEXT, Version INTEGER NOT NULL);
            CREATE TABLE Prices (Id INTEGER PRIMARY KEY, ListingId INTEGER REFERENCES Listings ON DELETE CASCADE, Close TEXT, At TEXT);
            """);
    }

    [DbContext(typeof(Market))]
    [Migration("20270104000001_RequireName")]
    private sealed class RequireName : Migration
    {
        protected override void Up(MigrationBuilder migrationBuilder) =>
            migrationBuilder.AlterColumn<string>("Name", "Listings", "TEXT", nullable: false, defaultValue: "", oldClrType: typeof(string), oldNullable: true);

        protected override void BuildTargetModel(ModelBuilder modelBuilder) => modelBuilder.Entity("Listing", listing =>
        {
            listing.ToTable("Listings").HasKey(listing.Property<int>("Id").HasColumnType("INTEGER").Metadata.Name);
            listing.Property<string>("Name").HasColumnType("TEXT").IsRequired();
            listing.Property<int>("Version").HasColumnType("INTEGER");
        });
    }
}
