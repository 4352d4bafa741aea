namespace Inkwell.Tests;

public sealed class FailureTests : DaemonTest
{
    public static IEnumerable<object[]> Scenarios =>
        from line in File.ReadLines(Path.Join(Daemon.Repository, "tests/client/failure_scenarios.txt"))
        where !line.StartsWith('#')
        from framed in Enumerable.Range(0, 2)
        select (object[])[.. line.Split(' ', StringSplitOptions.RemoveEmptyEntries), framed == 1];

    [Theory]
    [MemberData(nameof(Scenarios))]
    public async Task ASharedScenarioHasItsOutcome(string request, string stage, string happening, string outcome, string rows, bool framed)
    {
        static Request Of(string kind) => kind == "read"
            ? new Request { ReadOnly = true }.Sql($"SELECT 1")
            : new Request { IdempotencyKey = kind == "keyed" ? "key" : "" }.Sql($"INSERT INTO item (tag) VALUES ('a')");
        using var caller = new InkwellDataSource($"{Daemon.ConnectionString};Framed Socket={framed};Default Timeout={(happening == "deadline" ? 3 : 60)}");
        switch (stage)
        {
            case "unsent":
                Daemon.Kill();
                break;
            case "queued":
                Connection.Execute("BEGIN IMMEDIATE");
                break;
            default:
                await caller.ExecuteAsync(Of("read"));
                Daemon.Freeze();
                break;
        }
        var call = caller.ExecuteAsync(Of(request));
        if (stage == "queued")
        {
            await AwaitStatus(status => status.QueuedWrites > 0);
        }
        if (happening == "restart")
        {
            Daemon.Start();
        }
        else if (happening == "close")
        {
            caller.Dispose();
        }
        var failure = await Record.ExceptionAsync(() => call);
        Assert.Equal(outcome, failure is null ? "OK" : Assert.IsType<InkwellException>(failure).Reason);
        Daemon.Start();
        Assert.Contains(rows, new[] { "?", $"{Tags().Count}" });
    }

    [Fact]
    public void AnIdleConnectionSurvivesARestart()
    {
        Connection.Execute("INSERT INTO item (tag) VALUES ('a')");
        Daemon.Start();
        Connection.Execute("INSERT INTO item (tag) VALUES ('b')");
        Assert.Equal(["a", "b"], Tags());
    }

    [Fact]
    public async Task ALostTransactionCommitsNothing()
    {
        await using (var transaction = Connection.BeginTransaction())
        {
            Connection.Execute("INSERT INTO item (tag) VALUES ('a')");
            Daemon.Start();
            await Fails("TRANSACTION_FAILED", () => Connection.ExecuteAsync("INSERT INTO item (tag) VALUES ('b')"));
            await Fails("TRANSACTION_FAILED", () => transaction.CommitAsync());
        }
        Connection.Execute("INSERT INTO item (tag) VALUES ('c')");
        Assert.Equal(["c"], Tags());
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public async Task ATokenStopsTheStatement(bool framed)
    {
        using var connection = Daemon.Open($"Framed Socket={framed}");
        using var cancellation = new CancellationTokenSource();
        var running = connection.ExecuteScalarAsync(new($"{Endless} SELECT count(*) FROM n", commandTimeout: 0, cancellationToken: cancellation.Token));
        await AwaitStatus(status => status.RunningReads > 0);
        await Assert.ThrowsAsync<InvalidOperationException>(() => connection.ExecuteAsync("SELECT 1"));
        await cancellation.CancelAsync();
        await Assert.ThrowsAsync<OperationCanceledException>(() => running);
        await AwaitStatus(status => status.RunningReads == 0);
        Assert.Equal(1, connection.ExecuteScalar<int>("SELECT 1"));
    }

    [Fact]
    public async Task CancelAndTimeoutStopABlockingCommand()
    {
        using var command = new InkwellCommand($"{Endless} SELECT count(*) FROM n", Connection) { CommandTimeout = 0 };
        var running = Task.Run(command.ExecuteScalar);
        await AwaitStatus(status => status.RunningReads > 0);
        command.Cancel();
        await Fails("CANCELLED", () => running);
        command.CommandTimeout = 1;
        Assert.True((await Fails("TIMED_OUT", () => Task.Run(command.ExecuteScalar))).IsTransient);
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public async Task AnAbsentDaemonIsNamed(bool framed)
    {
        using var absent = new InkwellDataSource($"Address=unix:{Daemon.File("other.sock")};WaitForDaemon=false;FramedSocket={framed}");
        Assert.Contains("other.sock", (await Fails("UNAVAILABLE", () => absent.OpenConnectionAsync().AsTask())).Message);
        await Fails("UNAVAILABLE", () => absent.Templates.DeleteAsync("a"));
    }

    [Fact]
    public async Task AFailureHasItsCodes()
    {
        var failure = await Fails("UNIQUE_VIOLATION", () => Connection.ExecuteAsync("INSERT INTO item (tag) VALUES ('a'), ('a')"));
        Assert.Equal((19, 2067, "unique"), (failure.SqliteErrorCode, failure.SqliteExtendedErrorCode, failure.Metadata["constraint"]));
        Assert.False(failure.IsTransient || failure.IsOutcomeUnknown);
        await Fails("REQUEST_TOO_LARGE", () => Connection.ExecuteAsync("SELECT @blob", new { blob = new byte[33 << 20] }));
        await Fails("INVALID_SQL", () => Source.Templates.RegisterAsync("t", "SELEC 1"));
    }
}
