using System.Collections.Concurrent;
using System.Data.Common;
using Inkwell.Data.Transport;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>
/// One daemon. Share it among all threads and tasks: their calls then travel together, and share commits.
/// </summary>
public sealed class InkwellDataSource : DbDataSource
{
    /// <summary>The <see cref="System.Diagnostics.ActivitySource"/> to listen to for traces.</summary>
    public const string ActivitySourceName = "Inkwell.Data";

    private static readonly ConcurrentDictionary<string, InkwellDataSource> Shared = [];

    /// <summary>Checks the settings. The daemon is first needed by the first call.</summary>
    public InkwellDataSource(string connectionString)
    {
        ConnectionString = connectionString;
        Daemon = new(new(connectionString));
    }

    public override string ConnectionString { get; }

    public Templates Templates => new(Daemon);

    public Migrations Migrations => new(Daemon);

    public Commits Commits => new(Daemon);

    public Outbox Outbox => new(Daemon);

    public Relations Relations => new(Daemon);

    internal Daemon Daemon { get; }

    /// <summary>Null until a connection has been opened.</summary>
    internal string? SqliteVersion { get; private set; }

    public new InkwellConnection CreateConnection() => new(this);

    public new InkwellConnection OpenConnection() => (InkwellConnection)base.OpenConnection();

    public new async ValueTask<InkwellConnection> OpenConnectionAsync(CancellationToken cancellationToken = default) =>
        (InkwellConnection)await base.OpenConnectionAsync(cancellationToken).ConfigureAwait(false);

    /// <summary>Runs a whole transaction in one round trip.</summary>
    public async Task<Response> ExecuteAsync(Request request, CancellationToken cancellationToken = default) =>
        new((await Daemon.CallAsync(new() { Execute = request.Message }, request.Effect, cancellationToken).ConfigureAwait(false)).Execute);

    /// <summary>Creates the type's table, or checks the one that is there. Every start of a program may call it.</summary>
    public Task<EntityRepository<T>> RegisterEntityAsync<T>(EntityOptions options, CancellationToken cancellationToken = default)
        where T : class => EntityRepository<T>.RegisterAsync(Daemon, options, cancellationToken);

    internal static InkwellDataSource SharedFor(string connectionString) => Shared.GetOrAdd(connectionString, static text => new(text));

    internal static int TimeoutOf(InkwellConnection? connection) => (int?)connection?.Source.Daemon.Timeout.TotalSeconds ?? 30;

    /// <summary>The first connection makes one call, so that a wrong address or token fails in <c>Open</c>.</summary>
    internal async ValueTask ReachAsync(bool async, CancellationToken cancellation)
    {
        if (SqliteVersion is not null)
        {
            return;
        }
        var request = new ExecuteRequest { Statements = { new Statement { Sql = "SELECT sqlite_version()" } }, ReadOnly = true };
        var call = Daemon.Sessions.Add(new() { Execute = request }, Effect.Read, Daemon.Timeout);
        var reply = await Daemon.Sessions.FinishAsync(call, async, cancellation).ConfigureAwait(false);
        SqliteVersion = reply.Error is { } error
            ? throw Errors.ToException(error, cancellation)
            : reply.Execute.Results[0].Rows[0].Values[0].Text;
    }

    protected override DbConnection CreateDbConnection() => CreateConnection();

    protected override void Dispose(bool disposing)
    {
        if (disposing)
        {
            Daemon.Dispose();
        }
        base.Dispose(disposing);
    }

    protected override ValueTask DisposeAsyncCore()
    {
        Daemon.Dispose();
        return base.DisposeAsyncCore();
    }
}
