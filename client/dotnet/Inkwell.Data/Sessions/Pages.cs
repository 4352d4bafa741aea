using System.Diagnostics;
using Inkwell.Data.Transport;
using Inkwell.V1;
using Activity = System.Diagnostics.Activity;

namespace Inkwell.Data.Sessions;

/// <summary>The responses to one request. The daemon fills the next while the caller reads one.</summary>
internal sealed class Pages
{
    private readonly Session _session;
    private readonly SqlRequest _request;
    private readonly TimeSpan _timeout;
    private readonly bool _begins;
    private readonly Activity? _activity;
    private Queue<SqlResponse>? _buffered;
    private PendingCall? _next;

    public Pages(Session session, SqlRequest request, TimeSpan timeout, bool begins)
    {
        (_session, _request, _timeout, _begins) = (session, request, timeout, begins);
        _next = session.Send(request, timeout);
        _activity = Tracing.Start("Sql", session.Daemon.Address)?
            .SetTag("db.query.text", string.Join(";\n", request.Statements.Select(statement => statement.Sql)));
        if (_activity is not null)
        {
            Activity.Current = _activity.Parent;
        }
    }

    /// <summary>Whether the SQL may hold a write that returns rows. This errs toward yes.</summary>
    public bool MayHaveReturning =>
        _request.Statements.Any(statement => statement.Sql.Contains("RETURNING", StringComparison.OrdinalIgnoreCase));

    /// <summary>Whether a result that has rows is that of the only statement, and that is a read.</summary>
    public bool IsOneQuery => _request.Statements.Count == (_begins ? 2 : 1)
        && !_request.Statements[^1].Sql.AsSpan().TrimEnd("; \t\r\n").Contains(';')
        && !MayHaveReturning;

    public ValueTask<SqlResponse> NextAsync(bool async, CancellationToken cancellation) =>
        _buffered?.TryDequeue(out var page) == true ? new(page) : FetchAsync(prefetch: true, async, cancellation);

    public async ValueTask BufferAsync(bool async, CancellationToken cancellation)
    {
        _buffered ??= [];
        while (_next is not null)
        {
            _buffered.Enqueue(await FetchAsync(prefetch: true, async, cancellation).ConfigureAwait(false));
        }
    }

    /// <summary>Fetches no more. A reader that goes on is told so.</summary>
    public async ValueTask AbandonAsync(bool async)
    {
        if (_next is null)
        {
            return;
        }
        if (!_session.InTransaction)
        {
            _session.Daemon.Sessions.Cancel(_next);
        }
        _activity?.Stop();
        await FetchAsync(prefetch: false, async, default).ConfigureAwait(false);
        _session.DropResults();
    }

    private async ValueTask<SqlResponse> FetchAsync(bool prefetch, bool async, CancellationToken cancellation)
    {
        if (_next is null)
        {
            return new() { Error = Errors.Cancelled("the transaction was rolled back before all results had been read") };
        }
        var page = await _session.FinishAsync(_request, _next, async, cancellation).ConfigureAwait(false);
        _next = null;
        if (page.More && prefetch)
        {
            _request.Resume = true;
            _next = _session.Send(_request, _timeout);
            _session.Daemon.Sessions.Flush();
            return page;
        }
        if (page.Error is { } error && prefetch)
        {
            Tracing.NoteFailure(_activity, error);
            if (_begins)
            {
                Session.HideBegin(error);
            }
        }
        _activity?.Stop();
        return page;
    }
}
