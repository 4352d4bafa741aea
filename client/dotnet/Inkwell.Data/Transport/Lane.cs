using System.Buffers;
using System.Net.Sockets;
using Grpc.Core;
using Inkwell.V1;

namespace Inkwell.Data.Transport;

/// <summary>
/// One Pipeline stream, opened again whenever it breaks. Whoever waits first reads for all: a blocking
/// caller, a thread of the pool for a moment, or else the lane's own thread. So a lone caller wakes
/// no other thread, and an idle lane has no reader.
/// </summary>
internal sealed class Lane(Endpoint endpoint) : IThreadPoolWorkItem, IDisposable
{
    private const int MaxRequestBytes = 32 << 20;

    /// <summary>The longest that a reader sleeps before it looks at the deadlines.</summary>
    private const int TickMilliseconds = 50;

    private readonly Lock _lock = new();
    private readonly CallQueue _calls = new();
    private readonly SemaphoreSlim _turnOfOwnThread = new(0);
    private readonly List<PendingCall> _inMessage = [];
    private readonly Poller _pollerOfPool = new(endpoint.BusyPoll, Poller.Usual);
    private readonly Poller _pollerOfCaller = new(endpoint.BusyPoll, Poller.Brief);
    private ArrayBufferWriter<byte> _message = new();
    private volatile ILink? _link;
    private Backoff _backoff;
    private bool _hasReader;
    private bool _hasWriter;
    private bool _hasOwnThread;
    private bool _scheduled;
    private bool _disposed;

    /// <summary>Queues a call. It leaves with the next <see cref="Flush"/> or <see cref="FinishAsync"/>.</summary>
    public PendingCall Add(Call request, Effect effect, TimeSpan timeout)
    {
        var call = new PendingCall(request, effect, timeout);
        if (call.Size > MaxRequestBytes)
        {
            call.Fail(Errors.Of(
                StatusCode.ResourceExhausted,
                Errors.TooLargeReason,
                $"the request has {call.Size} bytes, and the limit is 32 MiB; split it"));
            return call;
        }
        lock (_lock)
        {
            if (_disposed)
            {
                call.Fail(Disposed());
            }
            else
            {
                _calls.Add(call);
            }
        }
        return call;
    }

    public async ValueTask<Reply> FinishAsync(PendingCall call, bool async, CancellationToken cancellation)
    {
        if (call.Task.IsCompleted)
        {
            return call.Task.Result;
        }
        using var registration = cancellation.CanBeCanceled ? CancelWith(call, cancellation) : default;
        if (async)
        {
            if (!TryFinishAtOnce())
            {
                Schedule();
            }
            return await call.Task.ConfigureAwait(false);
        }
        Flush();
        if (TryBecomeReader())
        {
            try
            {
                while (!call.Task.IsCompleted)
                {
                    Step(TickMilliseconds);
                }
            }
            finally
            {
                HandOver();
            }
        }
        return call.Task.Result;
    }

    public void Cancel(PendingCall call)
    {
        lock (_lock)
        {
            _calls.Cancel(call);
        }
        Flush();
    }

    /// <summary>Writes what is queued, unless another thread is at it. It never blocks.</summary>
    public void Flush()
    {
        while (TakeMessage() is { } link)
        {
            var write = link.WriteAsync(_message.WrittenMemory);
            if (!write.IsCompleted)
            {
                _ = FlushAfterAsync(write, link);
                return;
            }
            EndWrite(link, write.Result);
        }
    }

    /// <summary>
    /// Has a thread of the pool send the queued calls and see to their replies. Until it runs, the
    /// calls of other tasks gather for the same message.
    /// </summary>
    public void Schedule()
    {
        if (!Interlocked.Exchange(ref _scheduled, true))
        {
            ThreadPool.UnsafeQueueUserWorkItem(this, preferLocal: false);
        }
    }

    void IThreadPoolWorkItem.Execute()
    {
        Interlocked.Exchange(ref _scheduled, false);
        Flush();
        if (TryBecomeReader())
        {
            _pollerOfPool.Until(static lane => lane.Step(waitMilliseconds: 0), this);
            HandOver();
        }
    }

    public void Dispose()
    {
        ILink? link;
        lock (_lock)
        {
            _disposed = true;
            (link, _link) = (_link, null);
            _calls.Settle(new(Disposed(), MayHaveRun: true, MayReturn: false), keepUnsent: false);
        }
        link?.Dispose();
    }

    private static Error Disposed() => Errors.Cancelled("the data source has been disposed");

    private CancellationTokenRegistration CancelWith(PendingCall call, CancellationToken cancellation) =>
        cancellation.Register(() => Cancel(call));

    /// <summary>A task that has the lane and the pool to itself looks for its reply before it yields.</summary>
    private bool TryFinishAtOnce()
    {
        lock (_lock)
        {
            if (_hasReader || _calls.Count > 1 || _link is not FramedLink || ThreadPool.PendingWorkItemCount > 0)
            {
                return false;
            }
            _hasReader = true;
        }
        Flush();
        _pollerOfCaller.Until(static lane => lane.Step(waitMilliseconds: 0), this);
        lock (_lock)
        {
            _hasReader = false;
            return _calls.Count == 0;
        }
    }

    private ILink? TakeMessage()
    {
        lock (_lock)
        {
            if (_hasWriter || !_calls.HasUnsent || _link is not { Writable: true } link)
            {
                return null;
            }
            _hasWriter = true;
            _calls.TakeMessage(_message, _inMessage);
            return link;
        }
    }

    private async Task FlushAfterAsync(ValueTask<bool> write, ILink link)
    {
        EndWrite(link, await write.ConfigureAwait(false));
        Flush();
    }

    private void EndWrite(ILink link, bool mayHaveArrived)
    {
        lock (_lock)
        {
            if (!mayHaveArrived && link == _link)
            {
                _calls.Unsend(_inMessage);
            }
            _inMessage.Clear();
            _message = _message.Capacity > 4 << 20 ? new() : _message;
            _message.ResetWrittenCount();
            _hasWriter = false;
        }
    }

    private bool TryBecomeReader()
    {
        lock (_lock)
        {
            return !_hasReader && (_hasReader = _calls.Count > 0);
        }
    }

    /// <summary>Gives the reader's part to the lane's own thread, if calls are still waiting.</summary>
    private void HandOver()
    {
        lock (_lock)
        {
            _hasReader = _calls.Count > 0;
            if (!_hasReader)
            {
                return;
            }
            _turnOfOwnThread.Release();
            if (!_hasOwnThread)
            {
                _hasOwnThread = true;
                new Thread(ReadInBackground) { IsBackground = true, Name = "Inkwell reader" }.UnsafeStart();
            }
        }
    }

    private void ReadInBackground()
    {
        while (true)
        {
            if (!_turnOfOwnThread.Wait(TimeSpan.FromSeconds(10)))
            {
                lock (_lock)
                {
                    if (_turnOfOwnThread.CurrentCount == 0)
                    {
                        _hasOwnThread = false;
                        return;
                    }
                }
                continue;
            }
            for (var reading = true; reading;)
            {
                Step(TickMilliseconds);
                lock (_lock)
                {
                    reading = _hasReader = _calls.Count > 0;
                }
            }
        }
    }

    /// <summary>The reader's work: connects, or takes one message. False if that is still to come.</summary>
    private bool Step(int waitMilliseconds)
    {
        if (_link is not { } link)
        {
            if (waitMilliseconds > 0)
            {
                Thread.Sleep(_backoff.NextMilliseconds());
                Connect();
            }
        }
        else if (link.Read(waitMilliseconds) is { } response)
        {
            _backoff = default;
            lock (_lock)
            {
                _calls.Deliver(response);
            }
            return true;
        }
        else if (link.Ending is { } ending)
        {
            Settle(ending);
            link.Dispose();
        }
        Flush();
        if (waitMilliseconds > 0)
        {
            lock (_lock)
            {
                _calls.Expire();
            }
        }
        return _link is not FramedLink;
    }

    private void Connect()
    {
        try
        {
            var link = FramedLink.TryConnect(endpoint) ?? (ILink)new GrpcLink(endpoint);
            lock (_lock)
            {
                if (!_disposed)
                {
                    _link = link;
                    return;
                }
            }
            link.Dispose();
        }
        catch (Exception failure) when (failure is SocketException or ObjectDisposedException)
        {
            var cause = failure is SocketException { SocketErrorCode: SocketError.AddressNotAvailable }
                ? "there is no such socket"
                : failure.Message;
            Settle(Ending.NoDaemon($"cannot reach {endpoint.Address}: {cause}"));
        }
    }

    private void Settle(Ending ending)
    {
        lock (_lock)
        {
            _link = null;
            _calls.Settle(ending, keepUnsent: ending.MayReturn && (endpoint.WaitForDaemon || !ending.Unreachable));
        }
    }
}
