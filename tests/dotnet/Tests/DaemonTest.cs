using System.Net.Sockets;
using Grpc.Net.Client;
using Inkwell.V1;

// Tests block threads of the pool, which on few cores would delay the calls of other tests.
[assembly: Xunit.v3.Parallelization(Mode = Xunit.Sdk.ParallelMode.None)]

namespace Inkwell.Tests;

/// <summary>Gives each test a daemon with the table <c>item</c>, a data source and an open connection.</summary>
public abstract class DaemonTest : IDisposable
{
    protected const string Endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

    protected DaemonTest()
    {
        Source = new(Daemon.ConnectionString);
        Connection = Source.OpenConnection();
        Connection.Execute("CREATE TABLE item (id INTEGER PRIMARY KEY, tag TEXT UNIQUE)");
    }

    protected Daemon Daemon { get; } = new();

    protected InkwellDataSource Source { get; }

    protected InkwellConnection Connection { get; }

    public void Dispose()
    {
        Source.Dispose();
        Connection.Dispose();
        Daemon.Dispose();
        GC.SuppressFinalize(this);
    }

    protected static async Task<InkwellException> Fails(string reason, Func<Task> call)
    {
        var failure = await Assert.ThrowsAsync<InkwellException>(call);
        Assert.True(failure.Reason == reason, failure.Message);
        return failure;
    }

    /// <summary>What is committed.</summary>
    protected List<string> Tags()
    {
        using var other = Source.OpenConnection();
        return other.Query<string>("SELECT tag FROM item ORDER BY id").AsList();
    }

    protected async Task AwaitStatus(Func<GetStatusResponse, bool> holds)
    {
        var path = new UnixDomainSocketEndPoint(Daemon.File("db.sock"));
        var handler = new SocketsHttpHandler
        {
            UseProxy = false,
            ConnectCallback = async (_, cancellation) =>
            {
                var socket = new Socket(path.AddressFamily, SocketType.Stream, default);
                await socket.ConnectAsync(path, cancellation);
                return new NetworkStream(socket, ownsSocket: true);
            },
        };
        using var channel = GrpcChannel.ForAddress("http://localhost", new() { HttpHandler = handler, DisposeHttpClient = true });
        var deadline = DateTime.UtcNow.AddMinutes(1);
        while (!holds(await new AdminService.AdminServiceClient(channel).GetStatusAsync(new(), deadline: deadline)))
        {
        }
    }
}
