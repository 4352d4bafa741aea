using System.Data;
using System.Data.Common;
using Inkwell.Data.Sessions;
using Inkwell.Data.Values;

namespace Inkwell.Data;

/// <summary>Rolls back unless it is committed. Every command of its connection runs in it.</summary>
public sealed class InkwellTransaction : DbTransaction
{
    private readonly InkwellConnection _connection;

    internal InkwellTransaction(InkwellConnection connection) => _connection = connection;

    /// <summary>Null once the transaction has ended.</summary>
    public new InkwellConnection? Connection => _connection.Transaction == this ? _connection : null;

    public override IsolationLevel IsolationLevel => IsolationLevel.Serializable;

    public override bool SupportsSavepoints => true;

    protected override DbConnection? DbConnection => Connection;

    private Session Session => Connection?.Session ?? throw new InvalidOperationException("The transaction has ended.");

    public override void Commit() => Synchronous.Result(CommitAsync(async: false, default));

    public override Task CommitAsync(CancellationToken cancellationToken = default) => CommitAsync(async: true, cancellationToken).AsTask();

    public override void Rollback() => Synchronous.Result(RollbackAsync(async: false));

    public override Task RollbackAsync(CancellationToken cancellationToken = default) => RollbackAsync(async: true).AsTask();

    public override void Save(string savepointName) => Synchronous.Result(RunAsync("SAVEPOINT", savepointName, async: false, default));

    public override Task SaveAsync(string savepointName, CancellationToken cancellationToken = default) =>
        RunAsync("SAVEPOINT", savepointName, async: true, cancellationToken).AsTask();

    public override void Rollback(string savepointName) => Synchronous.Result(RunAsync("ROLLBACK TO", savepointName, async: false, default));

    public override Task RollbackAsync(string savepointName, CancellationToken cancellationToken = default) =>
        RunAsync("ROLLBACK TO", savepointName, async: true, cancellationToken).AsTask();

    public override void Release(string savepointName) => Synchronous.Result(RunAsync("RELEASE", savepointName, async: false, default));

    public override Task ReleaseAsync(string savepointName, CancellationToken cancellationToken = default) =>
        RunAsync("RELEASE", savepointName, async: true, cancellationToken).AsTask();

    public override async ValueTask DisposeAsync()
    {
        if (Connection is not null)
        {
            await RollbackAsync(async: true).ConfigureAwait(false);
        }
        await base.DisposeAsync().ConfigureAwait(false);
    }

    protected override void Dispose(bool disposing)
    {
        if (disposing && Connection is not null)
        {
            Rollback();
        }
        base.Dispose(disposing);
    }

    /// <summary>After a failure the transaction is still there, to be mended or rolled back.</summary>
    private async ValueTask CommitAsync(bool async, CancellationToken cancellation)
    {
        if (Session.PendingBegin is null)
        {
            await Session.RunAsync("COMMIT", async, cancellation).ConfigureAwait(false);
        }
        Session.PendingBegin = null;
        _connection.Transaction = null;
    }

    private async ValueTask RollbackAsync(bool async)
    {
        await Session.RollbackAsync(async).ConfigureAwait(false);
        _connection.Transaction = null;
    }

    private ValueTask RunAsync(string verb, string savepoint, bool async, CancellationToken cancellation) =>
        Session.RunAsync($"{verb} {Columns.Quote(savepoint)}", async, cancellation);
}
