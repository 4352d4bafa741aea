using System.Text.RegularExpressions;
using Grpc.Core;
using Inkwell.V1;

namespace Inkwell.Data.Transport;

/// <summary>What running a request does, which decides whether it may run twice.</summary>
internal enum Effect
{
    Read,

    /// <summary>A second run changes nothing more, and gives the same answer.</summary>
    RepeatableWrite,
    Write,
}

/// <summary>What the end of an RPC says about the requests that it left unanswered.</summary>
/// <param name="Error">The cause.</param>
/// <param name="MayHaveRun">The daemon may have run them.</param>
/// <param name="MayReturn">A later daemon may take them.</param>
/// <param name="Unreachable">No daemon was there, so nothing was sent.</param>
internal sealed partial record Ending(Error Error, bool MayHaveRun, bool MayReturn, bool Unreachable = false)
{
    public static Ending NoDaemon(string message) =>
        new(Errors.Unavailable(message), MayHaveRun: false, MayReturn: true, Unreachable: true);

    public static Ending Disconnected(string message) =>
        new(Errors.Unavailable(message), MayHaveRun: true, MayReturn: true);

    public static Ending Of(Error verdict) =>
        new(verdict, verdict.Reason == Errors.OutcomeUnknownReason, verdict.Reason == "SHUTTING_DOWN");

    public static Ending Of(RpcException failure, string address)
    {
        if (failure.Trailers.GetValueBytes("grpc-status-details-bin") is { } details
            && StatusDetails.Parser.ParseFrom(details).Details is [var first, ..]
            && first.TryUnpack(out Error verdict))
        {
            return Of(verdict);
        }
        var cause = failure.Status.DebugException;
        var message = $"{address}: {cause?.GetBaseException().Message ?? failure.Status.Detail}";
        return (cause as HttpRequestException)?.HttpRequestError switch
        {
            HttpRequestError.ConnectionError or HttpRequestError.NameResolutionError => NoDaemon($"cannot reach {message}"),
            HttpRequestError.SecureConnectionError => new(Errors.Unavailable($"TLS failed with {message}"), false, false),
            _ => Of(failure.StatusCode, brokeHere: cause is IOException or HttpRequestException, message),
        };
    }

    private static Ending Of(StatusCode code, bool brokeHere, string message)
    {
        if (brokeHere || code is StatusCode.Unavailable or StatusCode.Cancelled)
        {
            return Disconnected(message);
        }
        var reason = code == StatusCode.DeadlineExceeded
            ? "TIMED_OUT"
            : WordBoundary().Replace(code.ToString(), "_").ToUpperInvariant();
        var refused = code is StatusCode.Unauthenticated or StatusCode.PermissionDenied or StatusCode.Unimplemented;
        return new(Errors.Of(code, reason, message), MayHaveRun: !refused, MayReturn: false);
    }

    [GeneratedRegex("(?<=[a-z])(?=[A-Z])")]
    private static partial Regex WordBoundary();
}

/// <summary>When one call is sent again, and what its caller is told when it is not.</summary>
internal struct Attempts(Effect effect)
{
    private bool _mayHaveRun;

    public void NoteUnanswered() => _mayHaveRun = true;

    public bool MayRepeatAfter(Ending ending)
    {
        _mayHaveRun |= ending.MayHaveRun;
        return ending.MayReturn && (effect != Effect.Write || ending.Unreachable);
    }

    /// <summary>No failure of a later attempt shows what became of an unanswered one.</summary>
    public readonly Error Verdict(Error cause) =>
        _mayHaveRun && effect != Effect.Read ? Errors.OutcomeUnknown(cause) : cause;
}

/// <summary>The pauses between attempts to reach the daemon: none at first, then doubling to a low limit.</summary>
internal struct Backoff
{
    private int _milliseconds;

    public int NextMilliseconds()
    {
        var pause = _milliseconds;
        _milliseconds = Math.Clamp(pause * 2, 5, 200);
        return pause;
    }
}
