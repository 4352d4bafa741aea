using System.Data;
using System.Data.Common;
using System.Diagnostics.CodeAnalysis;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>SQL text of one or more statements. Outside a transaction, each commits by itself.</summary>
public sealed class InkwellCommand : DbCommand
{
    private int? _timeout;
    private volatile SqlRequest? _request;

    public InkwellCommand()
        : this(null)
    {
    }

    [SuppressMessage("Usage", "CA1816", Justification = "The base class has a finalizer, and this needs none.")]
    public InkwellCommand(string? commandText, InkwellConnection? connection = null, InkwellTransaction? transaction = null)
    {
        (CommandText, Connection, Transaction) = (commandText, connection, transaction);
        GC.SuppressFinalize(this);
    }

    [AllowNull]
    public override string CommandText { get; set => field = value ?? ""; } = "";

    /// <summary>In seconds, for the statements or for one page of a large result; 0 is no limit.</summary>
    public override int CommandTimeout
    {
        get => _timeout ?? InkwellDataSource.TimeoutOf(Connection);
        set => _timeout = value >= 0 ? value : throw new ArgumentOutOfRangeException(nameof(value));
    }

    public override CommandType CommandType { get => CommandType.Text; set => RequireText(value); }

    public new InkwellConnection? Connection { get; set; }

    public new InkwellTransaction? Transaction { get; set; }

    public new InkwellParameterCollection Parameters { get; } = [];

    public override bool DesignTimeVisible { get; set; }

    public override UpdateRowSource UpdatedRowSource { get; set; }

    protected override DbConnection? DbConnection { get => Connection; set => Connection = (InkwellConnection?)value; }

    protected override DbTransaction? DbTransaction { get => Transaction; set => Transaction = (InkwellTransaction?)value; }

    protected override DbParameterCollection DbParameterCollection => Parameters;

    /// <summary>From any thread: stops the running statement, and loses the transaction that it is in.</summary>
    public override void Cancel() => Connection?.Cancel(_request);

    /// <summary>Does nothing: the daemon keeps compiled statements for all its callers.</summary>
    public override void Prepare()
    {
    }

    public override int ExecuteNonQuery() => Synchronous.Result(InkwellDataReader.CountAsync(RunAsync(default, false, default), false, default));

    public override Task<int> ExecuteNonQueryAsync(CancellationToken cancellationToken) =>
        InkwellDataReader.CountAsync(RunAsync(default, true, cancellationToken), true, cancellationToken).AsTask();

    public override object? ExecuteScalar() => Synchronous.Result(InkwellDataReader.ScalarAsync(RunAsync(default, false, default), false, default));

    public override Task<object?> ExecuteScalarAsync(CancellationToken cancellationToken) =>
        InkwellDataReader.ScalarAsync(RunAsync(default, true, cancellationToken), true, cancellationToken).AsTask();

    public new InkwellDataReader ExecuteReader(CommandBehavior behavior = default) => Synchronous.Result(RunAsync(behavior, false, default));

    internal static void RequireText(CommandType type)
    {
        if (type != CommandType.Text)
        {
            throw new ArgumentException("A command is SQL text. SQLite has no stored procedures.", nameof(type));
        }
    }

    protected override DbParameter CreateDbParameter() => new InkwellParameter();

    protected override DbDataReader ExecuteDbDataReader(CommandBehavior behavior) => ExecuteReader(behavior);

    protected override async Task<DbDataReader> ExecuteDbDataReaderAsync(CommandBehavior behavior, CancellationToken cancellationToken) =>
        await RunAsync(behavior, true, cancellationToken).ConfigureAwait(false);

    private async ValueTask<InkwellDataReader> RunAsync(CommandBehavior behavior, bool async, CancellationToken cancellation)
    {
        var connection = Connection ?? throw new InvalidOperationException("The command has no connection.");
        var request = new SqlRequest { Statements = { Parameters.Bind(CommandText) } };
        _request = request;
        return await connection.ExecuteAsync(request, Transaction, CommandTimeout, behavior, async, cancellation).ConfigureAwait(false);
    }
}
