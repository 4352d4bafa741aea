using System.Buffers;
using Inkwell.V1;

namespace Inkwell.Data.Transport;

/// <summary>A lane's unanswered calls, and what each event does to them. The lane's lock guards it.</summary>
internal sealed class CallQueue
{
    private const int MessageBytes = 1 << 20;

    /// <summary>How long past its deadline a sent call waits for the daemon's answer, which says what happened.</summary>
    private const int GraceMilliseconds = 1000;

    private readonly LinkedList<PendingCall> _unsent = [];
    private readonly Dictionary<ulong, PendingCall> _sent = [];
    private readonly List<ulong> _cancels = [];
    private ulong _lastId;
    private Error? _lastFailure;

    public int Count => _unsent.Count + _sent.Count;

    public bool HasUnsent => _unsent.Count > 0 || _cancels.Count > 0;

    public void Add(PendingCall call)
    {
        call.Id = ++_lastId;
        _unsent.AddLast(call);
    }

    public void Cancel(PendingCall call)
    {
        call.Cancelled = true;
        if (_sent.ContainsKey(call.Id))
        {
            _cancels.Add(call.Id);
            call.Deadline = Math.Min(call.Deadline, Environment.TickCount64);
        }
        else if (_unsent.Remove(call))
        {
            call.Fail(CancelledByCaller());
        }
    }

    /// <summary>Fills one message. Its calls count as sent.</summary>
    public void TakeMessage(ArrayBufferWriter<byte> message, List<PendingCall> calls)
    {
        foreach (var id in _cancels)
        {
            PendingCall.Append(message, new Call { Id = id, Cancel = true }, []);
        }
        _cancels.Clear();
        _lastFailure = null;
        var now = Environment.TickCount64;
        while (_unsent.First?.Value is { } call && (calls.Count == 0 || message.WrittenCount + call.Size <= MessageBytes))
        {
            _unsent.RemoveFirst();
            if (call.Deadline <= now)
            {
                call.Fail(Errors.TimedOut(null));
                continue;
            }
            call.AppendTo(message, now);
            _sent.Add(call.Id, call);
            calls.Add(call);
        }
    }

    /// <summary>Takes back calls that never reached the daemon.</summary>
    public void Unsend(List<PendingCall> calls) => SendAgain(calls.FindAll(call => _sent.Remove(call.Id)));

    public void Deliver(PipelineResponse response)
    {
        for (var i = 0; i < response.Replies.Count; ++i)
        {
            var reply = response.Replies[i];
            if (!_sent.Remove(reply.Id, out var call))
            {
                continue; // It expired here.
            }
            if (reply.Error is { } error)
            {
                call.Fail(error);
            }
            else
            {
                call.SetResult(reply);
            }
        }
    }

    public void Expire()
    {
        var now = Environment.TickCount64;
        for (var node = _unsent.First; node is not null;)
        {
            var (call, next) = (node.Value, node.Next);
            if (call.Deadline <= now)
            {
                _unsent.Remove(node);
                call.Fail(Errors.TimedOut(_lastFailure));
            }
            node = next;
        }
        foreach (var (id, call) in _sent)
        {
            if (call.Deadline + GraceMilliseconds <= now)
            {
                _sent.Remove(id);
                call.Attempts.NoteUnanswered();
                call.Fail(call.Cancelled ? CancelledByCaller() : Errors.TimedOut(null));
            }
        }
    }

    /// <summary>The link has ended: each call is sent again, or fails.</summary>
    public void Settle(Ending ending, bool keepUnsent)
    {
        _lastFailure = ending.Error;
        _cancels.Clear();
        var again = new List<PendingCall>();
        foreach (var call in _sent.Values.OrderBy(call => call.Id))
        {
            if (call.Attempts.MayRepeatAfter(ending))
            {
                again.Add(call);
            }
            else
            {
                call.Fail(ending.Error);
            }
        }
        _sent.Clear();
        SendAgain(again);
        if (!keepUnsent)
        {
            foreach (var call in _unsent)
            {
                call.Fail(ending.Error);
            }
            _unsent.Clear();
        }
    }

    private static Error CancelledByCaller() => Errors.Cancelled("the caller cancelled it");

    private void SendAgain(List<PendingCall> calls)
    {
        foreach (var call in Enumerable.Reverse(calls))
        {
            if (call.Cancelled)
            {
                call.Fail(CancelledByCaller());
            }
            else
            {
                _unsent.AddFirst(call);
            }
        }
    }
}
