using System.Data;
using System.Data.Common;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>
/// Commands that travel in one round trip, and run in order up to the first that fails. Outside a
/// transaction, each commits by itself.
/// </summary>
public sealed class InkwellBatch : DbBatch
{
    private int? _timeout;
    private volatile SqlRequest? _request;

    public new InkwellBatchCommandCollection BatchCommands { get; } = [];

    public new InkwellConnection? Connection { get; set; }

    public new InkwellTransaction? Transaction { get; set; }

    public override int Timeout
    {
        get => _timeout ?? InkwellDataSource.TimeoutOf(Connection);
        set => _timeout = value >= 0 ? value : throw new ArgumentOutOfRangeException(nameof(value));
    }

    protected override DbBatchCommandCollection DbBatchCommands => BatchCommands;

    protected override DbConnection? DbConnection { get => Connection; set => Connection = (InkwellConnection?)value; }

    protected override DbTransaction? DbTransaction { get => Transaction; set => Transaction = (InkwellTransaction?)value; }

    public override void Cancel() => Connection?.Cancel(_request);

    public override void Prepare()
    {
    }

    public override Task PrepareAsync(CancellationToken cancellationToken = default) => Task.CompletedTask;

    public override int ExecuteNonQuery() => Synchronous.Result(InkwellDataReader.CountAsync(RunAsync(default, false, default), false, default));

    public override Task<int> ExecuteNonQueryAsync(CancellationToken cancellationToken = default) =>
        InkwellDataReader.CountAsync(RunAsync(default, true, cancellationToken), true, cancellationToken).AsTask();

    public override object? ExecuteScalar() => Synchronous.Result(InkwellDataReader.ScalarAsync(RunAsync(default, false, default), false, default));

    public override Task<object?> ExecuteScalarAsync(CancellationToken cancellationToken = default) =>
        InkwellDataReader.ScalarAsync(RunAsync(default, true, cancellationToken), true, cancellationToken).AsTask();

    protected override DbBatchCommand CreateDbBatchCommand() => new InkwellBatchCommand();

    protected override DbDataReader ExecuteDbDataReader(CommandBehavior behavior) => Synchronous.Result(RunAsync(behavior, false, default));

    protected override async Task<DbDataReader> ExecuteDbDataReaderAsync(CommandBehavior behavior, CancellationToken cancellationToken) =>
        await RunAsync(behavior, true, cancellationToken).ConfigureAwait(false);

    private async ValueTask<InkwellDataReader> RunAsync(CommandBehavior behavior, bool async, CancellationToken cancellation)
    {
        var connection = Connection ?? throw new InvalidOperationException("The batch has no connection.");
        var commands = BatchCommands.Cast<InkwellBatchCommand>().ToList();
        commands.ForEach(command => command.Changes = null);
        var request = new SqlRequest { Statements = { commands.Select(command => command.Parameters.Bind(command.CommandText)) } };
        _request = request;
        var reader = await connection.ExecuteAsync(request, Transaction, Timeout, behavior, async, cancellation).ConfigureAwait(false);
        foreach (var (index, command) in commands.Index())
        {
            command.Changes = () => reader.Changes.Count == commands.Count ? reader.Changes[index] : -1;
        }
        return reader;
    }
}
