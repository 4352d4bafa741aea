using System.Data;
using System.Data.Common;
using System.Diagnostics.CodeAnalysis;
using Inkwell.Data.Sessions;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>
/// A SQL session, for one task at a time. It is cheap: all connections of a data source, or with the
/// same connection string, share one stream. Outside a transaction it holds nothing in the daemon.
/// </summary>
public sealed class InkwellConnection : DbConnection
{
    private static readonly StateChangeEventArgs Opened = new(ConnectionState.Closed, ConnectionState.Open);
    private static readonly StateChangeEventArgs Closed = new(ConnectionState.Open, ConnectionState.Closed);

    private string _connectionString;
    private InkwellDataSource? _source;
    private Session? _session;

    public InkwellConnection()
        : this("")
    {
    }

    [SuppressMessage("Usage", "CA1816", Justification = "The base class has a finalizer, and this needs none.")]
    public InkwellConnection(string? connectionString)
    {
        _connectionString = connectionString ?? "";
        GC.SuppressFinalize(this);
    }

    internal InkwellConnection(InkwellDataSource source)
        : this(source.ConnectionString) => _source = source;

    [AllowNull]
    public override string ConnectionString
    {
        get => _connectionString;
        set => (_connectionString, _source) = _session is null
            ? (value ?? "", (InkwellDataSource?)null)
            : throw new InvalidOperationException("The connection string of an open connection cannot change.");
    }

    public override string Database => "main";

    public override string DataSource => Source.Daemon.Address;

    /// <summary>The version of the daemon's SQLite.</summary>
    public override string ServerVersion => Source.SqliteVersion ?? throw NotOpen();

    public override ConnectionState State => _session is null ? ConnectionState.Closed : ConnectionState.Open;

    public override bool CanCreateBatch => true;

    /// <summary>As SQL's <c>last_insert_rowid()</c>, without a round trip.</summary>
    public long LastInsertRowId => Session.LastInsertRowId;

    internal InkwellDataSource Source => _source ??= InkwellDataSource.SharedFor(_connectionString);

    internal Session Session => _session ?? throw NotOpen();

    internal InkwellTransaction? Transaction { get; set; }

    protected override DbProviderFactory DbProviderFactory => InkwellFactory.Instance;

    public override void Open() => Synchronous.Result(OpenAsync(async: false, default));

    public override Task OpenAsync(CancellationToken cancellationToken) => OpenAsync(async: true, cancellationToken).AsTask();

    /// <summary>Rolls back an open transaction.</summary>
    public override void Close() => Synchronous.Result(CloseAsync(async: false));

    public override Task CloseAsync() => CloseAsync(async: true).AsTask();

    public override async ValueTask DisposeAsync()
    {
        await CloseAsync(async: true).ConfigureAwait(false);
        await base.DisposeAsync().ConfigureAwait(false);
    }

    public override void ChangeDatabase(string databaseName) =>
        throw new NotSupportedException("A daemon serves one database.");

    public new InkwellCommand CreateCommand() => new() { Connection = this };

    public new InkwellBatch CreateBatch() => new() { Connection = this };

    /// <summary>Begins a serializable transaction, which takes the writer with its first command.</summary>
    public new InkwellTransaction BeginTransaction() => Begin("BEGIN");

    /// <summary>Begins a transaction that reads one snapshot, cannot write, and holds up no writer.</summary>
    public InkwellTransaction BeginReadTransaction() => Begin("BEGIN READ");

    /// <summary>Inserts any number of rows, all or none. It joins the connection's transaction, if there is one.</summary>
    /// <returns>The number of rows.</returns>
    public Task<long> BulkInsertAsync<T>(
        string table,
        IReadOnlyList<string> columns,
        IEnumerable<T> rows,
        Action<RowWriter, T> write,
        CancellationToken cancellationToken = default) =>
        new BulkInsert(Session, table, columns, cancellationToken).RunAsync(rows, write);

    internal async ValueTask<InkwellDataReader> ExecuteAsync(
        SqlRequest request,
        InkwellTransaction? transaction,
        int timeoutSeconds,
        CommandBehavior behavior,
        bool async,
        CancellationToken cancellation)
    {
        if (transaction is not null && transaction != Transaction)
        {
            throw new InvalidOperationException("The command's transaction has ended, or belongs to another connection.");
        }
        if (Transaction is not null && !Session.InTransaction)
        {
            throw new InvalidOperationException("SQL has ended this connection's transaction. Dispose of its object first.");
        }
        if (behavior.HasFlag(CommandBehavior.SchemaOnly))
        {
            throw new NotSupportedException("Inkwell has no CommandBehavior.SchemaOnly. Run the query with LIMIT 0.");
        }
        var pages = await Session.StartAsync(request, TimeSpan.FromSeconds(timeoutSeconds), async, cancellation).ConfigureAwait(false);
        var cursor = new ResultCursor(pages);
        await cursor.NextResultAsync(async, cancellation).ConfigureAwait(false);
        return new(cursor, behavior.HasFlag(CommandBehavior.CloseConnection) ? this : null);
    }

    internal void Cancel(SqlRequest? request) => _session?.Cancel(request);

    internal async ValueTask CloseAsync(bool async)
    {
        if (_session is not { } session)
        {
            return;
        }
        await session.RollbackAsync(async).ConfigureAwait(false);
        (_session, Transaction) = (null, null);
        OnStateChange(Closed);
    }

    /// <summary>Every level is served as <see cref="IsolationLevel.Serializable"/>.</summary>
    protected override DbTransaction BeginDbTransaction(IsolationLevel isolationLevel) => BeginTransaction();

    protected override DbCommand CreateDbCommand() => CreateCommand();

    protected override DbBatch CreateDbBatch() => CreateBatch();

    protected override void Dispose(bool disposing)
    {
        if (disposing)
        {
            Close();
        }
        base.Dispose(disposing);
    }

    private static InvalidOperationException NotOpen() => new("The connection is not open.");

    private async ValueTask OpenAsync(bool async, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        if (_session is not null)
        {
            return;
        }
        if (System.Transactions.Transaction.Current is not null)
        {
            throw new NotSupportedException("Inkwell cannot take part in a TransactionScope. Use BeginTransaction.");
        }
        await Source.ReachAsync(async, cancellation).ConfigureAwait(false);
        _session = new(Source.Daemon);
        OnStateChange(Opened);
    }

    private InkwellTransaction Begin(string sql)
    {
        if (Transaction is not null || Session.InTransaction)
        {
            throw new InvalidOperationException("The connection is already in a transaction. Nest one with Save.");
        }
        Session.PendingBegin = sql;
        return Transaction = new(this);
    }
}
