using System.Diagnostics;
using Inkwell.V1;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Diagnostics.HealthChecks;

namespace Inkwell.Tests;

public sealed class FeatureTests : DaemonTest
{
    private enum Side
    {
        Buy,
        Sell,
    }

    [Fact]
    public async Task ARequestIsAppliedOnceOrNotAtAll()
    {
        const string Tag = "'); DROP TABLE item; --";
        await Source.Templates.RegisterAsync("tag", "SELECT tag, NULL AS absent FROM item WHERE id = :id");
        var request = new Request { IdempotencyKey = "k" }.Sql($"INSERT INTO item (tag) VALUES ({Tag})").Template("tag", 1).ExpectRows(1);
        var first = await Source.ExecuteAsync(request);
        Assert.Equal((false, 1, Tag), (first.Replayed, first.Results[0].LastInsertRowId, first.Results[1].Rows[0].Get<string>("tag")));
        Assert.Null(first.Results[1].Rows[0].Get<decimal?>("absent"));
        Assert.True((await Source.ExecuteAsync(request)).Replayed);
        await Fails("EXPECTATION_FAILED", () => Source.ExecuteAsync(new Request().Sql($"DELETE FROM item").ExpectRows(2)));
        Assert.Equal([Tag], Tags());
        await Source.Templates.DeleteAsync(Assert.Single(await Source.Templates.ListAsync()).Name);
        Assert.Empty(await Source.Templates.ListAsync());
    }

    [Fact]
    public async Task AMigrationRunsOnceAndCannotChange()
    {
        Assert.Single((await Source.Migrations.ApplyAsync("shop", [["CREATE TABLE a (x)"]])).Applied);
        Assert.Single((await Source.Migrations.ApplyAsync("shop", [["CREATE TABLE a (x)"], ["CREATE TABLE b (x)"]])).Applied);
        await Fails("CHANGED_MIGRATION", () => Source.Migrations.ApplyAsync("shop", [["CREATE TABLE a (y)"], ["CREATE TABLE b (x)"]]));
        Assert.Equal([1, 2], (await Source.Migrations.ListAsync("shop")).Select(migration => migration.Version));
        Assert.Single((await Source.Migrations.BaselineAsync("items", [["CREATE TABLE item (id INTEGER PRIMARY KEY, tag TEXT UNIQUE)"]])).Recorded);
    }

    [Fact]
    public async Task ACommitKeepsItsReceipt()
    {
        var (item, receipt) = (Documents.At("t", "p", "item"), Documents.At("t", "p", "receipt"));
        var commit = new Commit(receipt, Documents.Scalar(1.50m)).Create(item, Documents.Json(new Dictionary<string, int> { ["a"] = 1 }));
        Assert.Equal(Disposition.Committed, (await Source.Commits.CommitAsync(commit)).Disposition);
        Assert.Equal(Disposition.Replayed, (await Source.Commits.CommitAsync(commit)).Disposition);
        Assert.Equal(1.50m, (await Source.Commits.ReconcileAsync(receipt)).Receipt.Result.Read<decimal>());
        Assert.Equal(1, (await Source.Commits.GetAsync(item))!.Value.Read<Dictionary<string, int>>()!["a"]);
        var stale = new Commit(Documents.At("t", "p", "other"), Documents.Scalar(true)).Replace(item, Documents.Scalar("b"), "stale");
        Assert.Equal(Disposition.PreconditionFailed, (await Source.Commits.CommitAsync(stale)).Disposition);
    }

    [Fact]
    public async Task EntitiesAreTypedAndDetectACompetingWrite()
    {
        var orders = await Orders();
        var order = NewOrder(1);
        var stored = await orders.InsertAsync(order);
        Assert.Equal(stored, await orders.FindAsync(order.Id, "desk"));
        Assert.Equal(order, stored.Value);
        await Fails("ENTITY_EXISTS", () => orders.InsertAsync(order));
        var changed = await orders.UpdateAsync(stored with { Value = order with { Note = "é" }, Version = 1 });
        Assert.Equal(("é", 1), (changed.Value.Note, changed.Version));
        await Fails("CONCURRENCY_CONFLICT", () => orders.UpdateAsync(stored));
        await orders.UpsertAsync(Enumerable.Range(2, 1000).Select(NewOrder));
        Assert.Equal(1001, await orders.ListAsync("desk").CountAsync());
        Assert.True(await orders.DeleteAsync(order.Id, "desk", changed.Token));
        Assert.Null(await orders.FindAsync(order.Id, "desk"));
    }

    [Fact]
    public async Task ATransitionIsReplayed()
    {
        var orders = await Orders();
        var order = NewOrder(1);
        var operation = new TransitionOperation
        {
            Occurrence = new() { ProcessInstanceId = "p", ProcessAttemptId = "a", Activation = "v", Token = "t", Node = "n" },
            AuthorityScope = "scope",
            Definition = "place/1",
            SubjectId = order.Id.ToString().ToUpperInvariant(),
        };
        Assert.Equal(TransitionDisposition.NotFound, (await orders.FindTransitionAsync(operation)).Disposition);
        var outcome = await orders.CommitTransitionAsync(new(operation, order, ExpectedToken: null));
        Assert.Equal((TransitionDisposition.Committed, order), (outcome.Disposition, outcome.Entity?.Value));
        Assert.Equal(outcome with { Disposition = TransitionDisposition.Replayed }, await orders.FindCreationAsync(operation));
    }

    [Fact]
    public async Task ARelationQueryStreamsAndPages()
    {
        await (await Orders()).UpsertAsync(Enumerable.Range(1, 3).Select(NewOrder));
        await Connection.ExecuteAsync("INSERT INTO item (tag) VALUES ('a'), ('b'), ('c')");
        var streamed = await Source.Relations.RunAsync(new() { Root = new() { Source = new() { Binding = "o", EntityName = "orders" } } }).ToListAsync();
        Assert.Equal([1.25m, 2.25m, 3.25m], streamed.Select(row => row.Get<decimal>("Price")).Order());
        var query = RelationQuery.Parser.ParseJson("""
            {"limit": 2, "root": {"order": {
              "keys": [{"value": {"field": {"name": "id"}}, "direction": "DIRECTION_DESCENDING", "nulls": "NULLS_LAST"}],
              "input": {"source": {"binding": "i", "table": "item", "identity": ["id"],
                                   "fields": [{"contract": {"name": "id", "kind": "SCALAR_KIND_INT64"}}]}}}}}
            """);
        var first = await Source.Relations.ReadPageAsync(query);
        var last = await Source.Relations.ReadPageAsync(query, cursor: first.NextCursor);
        Assert.Equal([3, 2, 1], first.Rows.Concat(last.Rows).Select(row => row.Get<int>("id")));
        Assert.Null(last.NextCursor);
        Assert.Contains("ORDER BY", (await Source.Relations.CompileAsync(query)).Definition.Sql);
    }

    [Fact]
    public async Task AConsumerHandlesEachEntryOnceAcrossARestart()
    {
        Task Emit(string tag) => Source.ExecuteAsync(new Request().Sql($"SELECT 1").Emit(Envelopes.Json(tag, "tagged", tag)));
        Task Handle(Delivery delivery) => Source.ExecuteAsync(
            new Request().Sql($"INSERT INTO item (tag) VALUES ({delivery.Envelopes[0].ReadJson<string>()} || (SELECT count(*) FROM item))").Acknowledge(delivery));
        await Emit("a");
        await using var deliveries = Source.Outbox.SubscribeAsync("tagger").GetAsyncEnumerator();
        Assert.True(await deliveries.MoveNextAsync());
        await Handle(deliveries.Current);
        await Fails("EXPECTATION_FAILED", () => Handle(deliveries.Current));
        Daemon.Start();
        await Emit("b");
        Assert.True(await deliveries.MoveNextAsync());
        await Handle(deliveries.Current);
        Assert.Equal(["a0", "b1"], Tags());
        Assert.Equal(2UL, await Source.Outbox.PruneAsync());
        await Emit("c");
        await Handle(await Source.Outbox.SubscribeAsync("late").FirstAsync());
        await Source.Outbox.AcknowledgeAsync(await Source.Outbox.SubscribeAsync("tagger").FirstAsync());
        await Source.Outbox.DeleteConsumerAsync("late");
        Assert.Equal(3UL, Assert.Single((await Source.Outbox.ListConsumersAsync()).Consumers).Sequence);
    }

    [Theory]
    [InlineData(0, false)]
    [InlineData(9, false)]
    [InlineData(30_000, false)]
    [InlineData(30_000, true)]
    public async Task ABulkInsertIsAllOrNothing(int count, bool inTransaction)
    {
        Connection.Execute("""CREATE TABLE "a b" (id INTEGER PRIMARY KEY, late INTEGER, note TEXT, price TEXT COLLATE exact_decimal)""");
        using var transaction = inTransaction ? Connection.BeginTransaction() : null;
        var rows = Enumerable.Range(0, count).Select(i => (Id: (long)i, Late: i % 7 == 3 ? (long?)i : null, Note: i % 2 == 0 ? null : $"é{i}", Price: i / 8m)).ToList();
        Task<long> Insert(IEnumerable<(long Id, long? Late, string? Note, decimal Price)> all) => Connection.BulkInsertAsync(
            "a b", ["id", "late", "note", "price"], all, (writer, row) => writer.Add(row.Id).Add(row.Late).Add(row.Note).Add(row.Price));
        var failure = await Fails("UNIQUE_VIOLATION", () => Insert([.. rows, (-1, null, null, 0), (-1, null, null, 0)]));
        Assert.Equal($"{count + 1}", failure.Metadata["batch_row"]);
        Assert.Equal(count, await Insert(rows));
        transaction?.Commit();
        using var other = Source.OpenConnection();
        Assert.Equal(rows, other.Query<(long, long?, string?, decimal)>("""SELECT * FROM "a b" ORDER BY id"""));
    }

    [Fact]
    public async Task AHostGetsConnectionsHealthAndTraces()
    {
        var spans = new List<string>();
        using var listener = new ActivityListener
        {
            ShouldListenTo = source => source.Name == InkwellDataSource.ActivitySourceName,
            Sample = (ref _) => ActivitySamplingResult.AllData,
            ActivityStopped = span => spans.Add($"{span.DisplayName}|{span.GetTagItem("db.query.text")}|{span.GetTagItem("error.type")}"),
        };
        ActivitySource.AddActivityListener(listener);
        var services = new ServiceCollection().AddLogging().AddInkwellDataSource($"{Daemon.ConnectionString};Wait For Daemon=false");
        await using var provider = services.AddHealthChecks().AddInkwell().Services.BuildServiceProvider();
        await Fails("INVALID_SQL", () => provider.GetRequiredService<InkwellConnection>().ExecuteAsync("SELEC @a", new { a = "secret" }));
        Assert.Equal(["Sql|SELEC @a|INVALID_SQL"], spans);
        var health = provider.GetRequiredService<HealthCheckService>();
        Assert.Equal(HealthStatus.Healthy, (await health.CheckHealthAsync()).Status);
        Daemon.Kill();
        Assert.Equal(HealthStatus.Unhealthy, (await health.CheckHealthAsync()).Status);
    }

    private static Order NewOrder(int number) => new(new(number, 10, 11, new byte[8]), "desk", Side.Sell, number + 0.25m) { At = DateTimeOffset.UnixEpoch };

    private Task<EntityRepository<Order>> Orders() => Source.RegisterEntityAsync<Order>(new("orders", nameof(Order.Id), nameof(Order.Desk)));

    private sealed record Order(Guid Id, string Desk, Side Side, decimal Price)
    {
        public string? Note { get; init; }

        public DateTimeOffset? At { get; init; }
    }
}
