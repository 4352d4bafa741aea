using System.Globalization;
using System.Text.RegularExpressions;
using Grpc.Core;
using Inkwell.Data.Transport;
using Inkwell.V1;
using static Inkwell.V1.SqlState.Types;

namespace Inkwell.Data.Sessions;

/// <summary>The client's side of a SQL session, as docs/reference/sql-sessions.md describes it.</summary>
internal sealed partial class Session(Daemon daemon)
{
    private SqlState _state = new();
    private Pages? _unfinished;
    private volatile InFlight? _inFlight;
    private bool _busy;

    public Daemon Daemon => daemon;

    /// <summary>A BEGIN that has not been sent. It travels with the next request.</summary>
    public string? PendingBegin { get; set; }

    public bool InTransaction => PendingBegin is not null || _state.Transaction != Transaction.Unspecified;

    public long LastInsertRowId => _state.LastInsertRowid;

    /// <summary>Sends the statements. Results that an earlier reader has yet to fetch go to memory first.</summary>
    public async ValueTask<Pages> StartAsync(SqlRequest request, TimeSpan timeout, bool async, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        if (_unfinished is { } earlier)
        {
            await earlier.BufferAsync(async, cancellation).ConfigureAwait(false);
        }
        var begins = PendingBegin is not null;
        if (begins)
        {
            request.Statements.Insert(0, new() { Sql = PendingBegin });
        }
        var pages = new Pages(this, request, timeout, begins);
        PendingBegin = null;
        return _unfinished = pages;
    }

    /// <summary>Runs SQL that has no results.</summary>
    public async ValueTask RunAsync(string sql, bool async, CancellationToken cancellation)
    {
        var request = new SqlRequest { Statements = { new Statement { Sql = sql } } };
        var pages = await StartAsync(request, daemon.Timeout, async, cancellation).ConfigureAwait(false);
        await new ResultCursor(pages).FinishAsync(async, cancellation).ConfigureAwait(false);
    }

    /// <summary>Never fails: a transaction whose daemon does not answer is rolled back all the same.</summary>
    public async ValueTask RollbackAsync(bool async)
    {
        PendingBegin = null;
        if (_unfinished is { } reader)
        {
            await reader.AbandonAsync(async).ConfigureAwait(false);
        }
        if (_state.Transaction is Transaction.Write or Transaction.Read)
        {
            var request = new SqlRequest { Statements = { new Statement { Sql = "ROLLBACK" } } };
            await FinishAsync(request, Send(request, daemon.Timeout), async, default).ConfigureAwait(false);
        }
        LetGo();
        _state.Transaction = Transaction.Unspecified;
    }

    /// <summary>
    /// From any thread: stops the request, if its caller is waiting for it. Dapper cancels every reader
    /// that it leaves early, which must not cost the transaction a page that was only fetched ahead.
    /// </summary>
    public void Cancel(SqlRequest? request)
    {
        if (Volatile.Read(ref _busy) && _inFlight is { } running && ReferenceEquals(running.Request, request))
        {
            daemon.Sessions.Cancel(running.Call);
        }
    }

    public PendingCall Send(SqlRequest request, TimeSpan timeout)
    {
        if (_inFlight is not null)
        {
            throw Busy();
        }
        request.State = _state;
        return (_inFlight = new(request, daemon.Sessions.Add(new Call { Sql = request }, Effect.Write, timeout))).Call;
    }

    /// <summary>A request that got no response gives one with only the error.</summary>
    public async ValueTask<SqlResponse> FinishAsync(SqlRequest request, PendingCall call, bool async, CancellationToken cancellation)
    {
        if (Interlocked.Exchange(ref _busy, true))
        {
            throw Busy();
        }
        var reply = await daemon.Sessions.FinishAsync(call, async, cancellation).ConfigureAwait(false);
        if (reply.Sql is null)
        {
            NoteUnanswered(request, reply.Error);
        }
        else
        {
            _state = reply.Sql.State ?? new();
        }
        var response = reply.Sql ?? new() { Error = reply.Error };
        _unfinished = response.More ? _unfinished : null;
        _inFlight = null;
        Volatile.Write(ref _busy, false);
        return response;
    }

    /// <summary>Gives up the rest of the results. In a transaction, the next request does that.</summary>
    public void DropResults()
    {
        _unfinished = null;
        if (_state.Transaction == Transaction.Unspecified)
        {
            LetGo();
        }
    }

    /// <summary>Takes the BEGIN that the driver added out of an error's count of statements.</summary>
    public static void HideBegin(Error error)
    {
        if (error.Metadata.TryGetValue("statement", out var text) && int.TryParse(text, out var index) && index > 0)
        {
            error.Metadata["statement"] = (index - 1).ToString(CultureInfo.InvariantCulture);
        }
    }

    private static InvalidOperationException Busy() =>
        new("A command is already running on this connection. Connections are cheap: open one for each task.");

    /// <summary>The driver does not parse SQL, so this errs toward yes.</summary>
    [GeneratedRegex(@"\b(begin|savepoint)\b", RegexOptions.IgnoreCase | RegexOptions.CultureInvariant)]
    private static partial Regex MayBeginTransaction();

    /// <summary>The caller may take itself to be in a transaction, so its next statements must not commit alone.</summary>
    private void NoteUnanswered(SqlRequest request, Error error)
    {
        var wasOutside = _state.Transaction == Transaction.Unspecified;
        if (!wasOutside && (error.Code == (int)StatusCode.InvalidArgument || error.Reason == Errors.TooLargeReason))
        {
            return;
        }
        LetGo();
        if (!wasOutside || request.Statements.Any(statement => MayBeginTransaction().IsMatch(statement.Sql)))
        {
            _state.Transaction = Transaction.Failed;
        }
    }

    /// <summary>Frees what the session holds in the daemon, without waiting.</summary>
    private void LetGo()
    {
        if (_state.Handle == 0)
        {
            return;
        }
        var state = new SqlState { Handle = _state.Handle, Transaction = Transaction.Failed };
        daemon.Sessions.Add(new Call { Sql = new() { State = state } }, Effect.Write, TimeSpan.FromSeconds(15));
        daemon.Sessions.Flush();
        daemon.Sessions.Schedule();
        _state.Handle = 0;
    }

    private sealed record InFlight(SqlRequest Request, PendingCall Call);
}
