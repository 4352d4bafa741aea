using Inkwell.Data.Sessions;
using Inkwell.Data.Values;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>Sends rows as packed batches under one savepoint, and fills each while the daemon inserts the last.</summary>
internal sealed class BulkInsert(Session session, string table, IReadOnlyList<string> columns, CancellationToken cancellation)
{
    private const int BatchBytes = 160 << 10; // Fits a socket's buffer, so it is sent without waiting.
    private const string Savepoint = "inkwell_bulk_insert";

    private readonly string _sql =
        $"INSERT INTO {Columns.Quote(table)} ({string.Join(", ", columns.Select(Columns.Quote))}) VALUES ({string.Join(", ", columns.Select(_ => "?"))})";

    private readonly RowWriter _writer = new(columns);
    private Pages? _running;
    private long _finishedRows;
    private long _sentRows;

    public async Task<long> RunAsync<T>(IEnumerable<T> rows, Action<RowWriter, T> write)
    {
        var wasInTransaction = session.InTransaction;
        var hasSavepoint = false;
        try
        {
            foreach (var row in rows)
            {
                write(_writer, row);
                _writer.EndRow();
                if (_writer.Size >= BatchBytes)
                {
                    if (!hasSavepoint)
                    {
                        hasSavepoint = true;
                        await session.RunAsync($"SAVEPOINT {Savepoint}", async: true, cancellation).ConfigureAwait(false);
                    }
                    await SendAsync().ConfigureAwait(false);
                }
            }
            await SendAsync().ConfigureAwait(false);
            await FinishAsync().ConfigureAwait(false);
            if (hasSavepoint)
            {
                await session.RunAsync($"RELEASE {Savepoint}", async: true, cancellation).ConfigureAwait(false);
            }
            return _sentRows;
        }
        catch when (hasSavepoint)
        {
            await UndoAsync(wasInTransaction).ConfigureAwait(false);
            throw;
        }
    }

    private async Task SendAsync()
    {
        await FinishAsync().ConfigureAwait(false);
        _sentRows += _writer.Count;
        var request = new SqlRequest { Statements = { new Statement { Sql = _sql, PackedBatch = _writer.Take() } } };
        _running = await session.StartAsync(request, session.Daemon.Timeout, async: true, cancellation).ConfigureAwait(false);
        session.Daemon.Sessions.Flush();
    }

    private async Task FinishAsync()
    {
        if (_running is not { } pages)
        {
            return;
        }
        _running = null;
        if ((await pages.NextAsync(async: true, cancellation).ConfigureAwait(false)).Error is { } error)
        {
            if (error.Metadata.TryGetValue("batch_row", out var text) && long.TryParse(text, out var row) && _finishedRows > 0)
            {
                error.Metadata["batch_row"] = $"{_finishedRows + row}";
                error.Message += $" (that is row {_finishedRows + row} of the whole insert, counted from 0)";
            }
            throw Errors.ToException(error, cancellation);
        }
        _finishedRows = _sentRows;
    }

    private async Task UndoAsync(bool wasInTransaction)
    {
        if (!wasInTransaction)
        {
            await session.RollbackAsync(async: true).ConfigureAwait(false);
            return;
        }
        try
        {
            await session.RunAsync($"ROLLBACK TO {Savepoint}; RELEASE {Savepoint}", async: true, default).ConfigureAwait(false);
        }
        catch (InkwellException)
        {
            // The whole transaction is lost, and refuses to commit. The first failure says why.
        }
    }
}
