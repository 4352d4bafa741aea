using System.Runtime.CompilerServices;
using Grpc.Core;
using Inkwell.V1;

namespace Inkwell.Data.Transport;

/// <summary>All the ways to call one daemon, each with the rules for sending a call again.</summary>
internal sealed class Daemon : IDisposable
{
    private readonly Endpoint _endpoint;
    private readonly Lane _calls;
    private readonly CancellationTokenSource _disposal = new();

    public Daemon(InkwellConnectionStringBuilder settings)
    {
        _endpoint = new(settings);
        _calls = new(_endpoint);
        Sessions = new(_endpoint);
        Timeout = TimeSpan.FromSeconds(settings.DefaultTimeout);
    }

    public string Address => _endpoint.Address;

    /// <summary>Zero is no limit.</summary>
    public TimeSpan Timeout { get; }

    /// <summary>
    /// A stream whose session has the writer refuses calls that would otherwise wait for room, so
    /// sessions have one to themselves.
    /// </summary>
    public Lane Sessions { get; }

    public async ValueTask<Reply> CallAsync(Call request, Effect effect, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        using var activity = Tracing.Start(request.RequestCase, Address);
        var call = _calls.Add(request, effect, Timeout);
        var reply = await _calls.FinishAsync(call, async: true, cancellation).ConfigureAwait(false);
        return reply.Error is { } error ? throw Tracing.Failed(activity, error, cancellation) : reply;
    }

    public async Task<TResponse> UnaryAsync<TResponse>(
        Func<ChannelBase, CallOptions, AsyncUnaryCall<TResponse>> start,
        Effect effect,
        CancellationToken cancellation,
        bool unlimited = false)
    {
        cancellation.ThrowIfCancellationRequested();
        using var activity = Tracing.Start(typeof(TResponse).Name.Replace("Response", "", StringComparison.Ordinal), Address);
        var retries = new Retries(this, effect, cancellation);
        while (true)
        {
            try
            {
                using var rpc = start(_endpoint.Channel, _endpoint.Options(unlimited ? null : retries.Deadline, cancellation));
                return await rpc.ConfigureAwait(false);
            }
            catch (RpcException failure)
            {
                if (await retries.PauseAsync(failure, forEver: false).ConfigureAwait(false) is { } verdict)
                {
                    throw Tracing.Failed(activity, verdict, cancellation);
                }
            }
        }
    }

    /// <summary>
    /// A read is started again only before its first message. One that <paramref name="resumes"/> is
    /// also started again later, however long the daemon is away.
    /// </summary>
    public async IAsyncEnumerable<TResponse> StreamAsync<TResponse>(
        Func<ChannelBase, CallOptions, AsyncServerStreamingCall<TResponse>> start,
        bool resumes,
        [EnumeratorCancellation] CancellationToken cancellation)
    {
        var retries = new Retries(this, Effect.Read, cancellation);
        for (var answered = false; ;)
        {
            using var rpc = start(_endpoint.Channel, _endpoint.Options(cancellation: cancellation));
            while (true)
            {
                try
                {
                    if (!await rpc.ResponseStream.MoveNext(cancellation).ConfigureAwait(false))
                    {
                        yield break;
                    }
                }
                catch (RpcException failure)
                {
                    var verdict = answered && !resumes
                        ? retries.EndingOf(failure).Error
                        : await retries.PauseAsync(failure, forEver: answered).ConfigureAwait(false);
                    if (verdict is not null)
                    {
                        throw Errors.ToException(verdict, cancellation);
                    }
                    break;
                }
                answered = true;
                yield return rpc.ResponseStream.Current;
            }
        }
    }

    public void Dispose()
    {
        _disposal.Cancel();
        _calls.Dispose();
        Sessions.Dispose();
        _endpoint.Dispose();
    }

    /// <summary>The attempts at one gRPC call.</summary>
    private sealed class Retries(Daemon daemon, Effect effect, CancellationToken cancellation)
    {
        private Attempts _attempts = new(effect);
        private Backoff _backoff;

        public DateTime? Deadline { get; } = daemon.Timeout > TimeSpan.Zero ? DateTime.UtcNow + daemon.Timeout : null;

        public Ending EndingOf(RpcException failure) =>
            cancellation.IsCancellationRequested || daemon._disposal.IsCancellationRequested
                ? new(Errors.Cancelled("the caller cancelled it"), MayHaveRun: true, MayReturn: false)
                : Ending.Of(failure, daemon.Address);

        /// <summary>Waits until the next attempt is due, or gives the call's failure.</summary>
        public async Task<Error?> PauseAsync(RpcException failure, bool forEver)
        {
            var ending = EndingOf(failure);
            if (!_attempts.MayRepeatAfter(ending) || (ending.Unreachable && !forEver && !daemon._endpoint.WaitForDaemon))
            {
                return _attempts.Verdict(ending.Error);
            }
            await Task.Delay(_backoff.NextMilliseconds(), cancellation).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            if (cancellation.IsCancellationRequested)
            {
                return _attempts.Verdict(EndingOf(failure).Error);
            }
            return !forEver && DateTime.UtcNow >= Deadline ? _attempts.Verdict(Errors.TimedOut(ending.Error)) : null;
        }
    }
}
