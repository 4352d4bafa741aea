using System.Data;
using System.Data.Common;
using System.Text;

namespace Inkwell.Tests;

public sealed class ProviderTests : DaemonTest
{
    [Fact]
    public void DapperMapsExactValues()
    {
        Connection.Execute("CREATE TABLE price (Symbol TEXT, At TEXT COLLATE exact_instant, Close TEXT COLLATE exact_decimal, Volume INTEGER)");
        var noon = new DateTimeOffset(2027, 1, 4, 12, 0, 0, TimeSpan.FromHours(-5)).AddTicks(1);
        Price[] prices = [new("A", noon, 9.50m, 1), new("B", noon, decimal.MaxValue, 2), new("C", noon, 1e-28m, 3)];
        Assert.Equal(3, Connection.Execute("INSERT INTO price VALUES (@Symbol, @At, @Close, @Volume)", prices));
        Assert.Equal(prices.OrderBy(price => price.Close), Connection.Query<Price>("SELECT * FROM price ORDER BY Close"));
        using var both = Connection.QueryMultiple(
            "SELECT Symbol FROM price WHERE Volume IN @volumes; SELECT max(Close) FROM price WHERE At = @at",
            new { volumes = new List<int> { 1, 3 }, at = noon.ToUniversalTime() });
        Assert.Equal(["A", "C"], both.Read<string>());
        Assert.Equal(decimal.MaxValue, both.ReadSingle<decimal>());
        Assert.Equal(noon.Offset, Connection.QueryFirst<DateTimeOffset>("SELECT At FROM price").Offset);
    }

    [Fact]
    public void NoPartOfAValueIsLostInSilence()
    {
        Assert.Throws<OverflowException>(() => Connection.ExecuteScalar("SELECT @a", new { a = ulong.MaxValue }));
        Assert.Throws<EncoderFallbackException>(() => Connection.ExecuteScalar("SELECT @a", new { a = "\uD800" }));
        using var command = new InkwellCommand("SELECT 1.5, 3000000000, CAST(x'ff' AS TEXT), NULL, ?", Connection);
        command.Parameters.Add(new InkwellParameter(null, "whole") { Size = 2 });
        using var reader = command.ExecuteReader();
        Assert.True(reader.Read());
        Assert.Throws<InvalidCastException>(() => reader.GetInt64(0));
        Assert.Throws<OverflowException>(() => reader.GetInt32(1));
        Assert.Throws<InvalidCastException>(() => reader.GetString(2));
        Assert.Equal([0xFF], reader.GetFieldValue<byte[]>(2));
        Assert.Throws<InvalidOperationException>(() => reader.GetInt64(3));
        Assert.Null(reader.GetFieldValue<int?>(3));
        Assert.Equal("whole", reader.GetString(4));
    }

    [Fact]
    public async Task ATransactionHasSavepointsAndRollsBackUnlessCommitted()
    {
        await using (var transaction = await Connection.BeginTransactionAsync())
        {
            await Insert("a");
            await transaction.SaveAsync("odd \" name");
            await Insert("b");
            await transaction.RollbackAsync("odd \" name");
            await Fails("UNIQUE_VIOLATION", () => Insert("a"));
            Assert.Empty(Tags());
            await transaction.CommitAsync();
            await Assert.ThrowsAsync<InvalidOperationException>(() => Connection.ExecuteAsync("DELETE FROM item", transaction: transaction));
        }
        using (Connection.BeginTransaction())
        {
            await Insert("c");
        }
        Connection.BeginTransaction();
        await Insert("d");
        await Connection.CloseAsync();
        await Insert("e");
        Assert.Equal(["a", "e"], Tags());
    }

    [Fact]
    public async Task AReadTransactionKeepsItsSnapshot()
    {
        using var reader = Source.OpenConnection();
        using var transaction = reader.BeginReadTransaction();
        Assert.Empty(reader.Query("SELECT * FROM item"));
        await Insert("a");
        Assert.Empty(reader.Query("SELECT * FROM item"));
        await Fails("WRITE_IN_READ", () => reader.ExecuteAsync("DELETE FROM item"));
    }

    [Theory]
    [InlineData(true, true)]
    [InlineData(true, false)]
    [InlineData(false, false)]
    public async Task ResultsStreamAndCanBeLeft(bool framed, bool inTransaction)
    {
        await using var connection = Daemon.Open($"Framed Socket={framed}");
        await using var transaction = inTransaction ? connection.BeginTransaction() : null;
        long expected = 0;
        await foreach (var i in connection.QueryUnbufferedAsync<long>($"{Endless} SELECT i FROM n").Take(200_000))
        {
            Assert.Equal(++expected, i);
        }
        Assert.Equal(1, connection.ExecuteScalar<long>($"{Endless} SELECT i FROM n"));
        connection.Execute("INSERT INTO item (tag) VALUES ('a')");
        transaction?.Commit();
        Assert.Equal(["a"], Tags());
        await AwaitStatus(status => status.RunningReads == 0 && status.OldestReaderMs == 0);
    }

    [Fact]
    public void CommandsCanRunWhileAReaderIsOpen()
    {
        long count = 0;
        foreach (var i in Connection.Query<long>($"{Endless} SELECT i FROM n LIMIT 200000", buffered: false))
        {
            Assert.Equal(++count, i);
            if (i % 50_000 == 0)
            {
                Connection.Execute("INSERT INTO item (tag) VALUES (@i)", new { i });
            }
        }
        Assert.Equal((200_000, 4), (count, Tags().Count));
    }

    [Fact]
    public async Task AFailureAfterTheFirstRowsIsThrown()
    {
        await Fails("INVALID_SQL", () => Connection.QueryAsync($"{Endless} SELECT iif(i < 100000, i, json('x')) FROM n"));
        await Fails("UNIQUE_VIOLATION", () => Connection.ExecuteScalarAsync(
            $"{Endless} SELECT i FROM n LIMIT 100000; INSERT INTO item (tag) VALUES ('a'); INSERT INTO item (tag) VALUES ('a')"));
        Assert.Equal(["a"], Tags());
    }

    [Fact]
    public async Task ABatchFromTheFactoryHasEachCommandsCount()
    {
        await using DbDataSource source = InkwellFactory.Instance.CreateDataSource(Daemon.ConnectionString);
        await using var connection = await source.OpenConnectionAsync();
        await using var batch = connection.CreateBatch();
        batch.BatchCommands.Add(new InkwellBatchCommand("INSERT INTO item (tag) VALUES (?), ('b')") { Parameters = { new InkwellParameter(null, "a") } });
        batch.BatchCommands.Add(new InkwellBatchCommand("SELECT id, upper(tag) AS tag FROM item"));
        batch.BatchCommands.Add(new InkwellBatchCommand("DELETE FROM item WHERE id = 1"));
        using var table = new DataTable();
        table.Load(await batch.ExecuteReaderAsync());
        Assert.Equal([2L, "B"], table.Rows[1].ItemArray);
        Assert.Equal([2, -1, 1], batch.BatchCommands.Select(command => command.RecordsAffected));
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public async Task ThreadsAndTasksEachGetTheirOwnReplies(bool framed)
    {
        async Task Work(int caller)
        {
            using var connection = Daemon.Open($"Framed Socket={framed}");
            for (var i = 0; i < 40; ++i)
            {
                var row = new { tag = $"{caller}/{i}", padding = new string('x', i == 7 ? 700_000 : 1) };
                const string Sql = "INSERT INTO item (tag) VALUES (@tag) RETURNING tag || @padding";
                using var transaction = i % 3 == 0 ? connection.BeginTransaction() : null;
                var echo = caller < 4 ? connection.ExecuteScalar<string>(Sql, row) : await connection.ExecuteScalarAsync<string>(Sql, row);
                Assert.Equal(row.tag + row.padding, echo);
                await (transaction?.CommitAsync() ?? Task.CompletedTask);
            }
        }
        await Task.WhenAll(Enumerable.Range(0, 16).Select(caller => Task.Run(() => Work(caller))));
        Assert.Equal(16 * 40, Tags().Count);
    }

    private Task<int> Insert(string tag) => Connection.ExecuteAsync("INSERT INTO item (tag) VALUES (@tag)", new { tag });

    private sealed record Price(string Symbol, DateTimeOffset At, decimal Close, long Volume);
}
