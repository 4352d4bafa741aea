using Grpc.Core;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>The failures that the driver itself reports, in the daemon's form.</summary>
internal static class Errors
{
    public const string OutcomeUnknownReason = "OUTCOME_UNKNOWN";
    public const string TooLargeReason = "REQUEST_TOO_LARGE";

    public static Error Of(StatusCode code, string reason, string message) =>
        new() { Code = (int)code, Reason = reason, Message = message };

    public static Error Unavailable(string message) => Of(StatusCode.Unavailable, "UNAVAILABLE", message);

    public static Error Cancelled(string message) => Of(StatusCode.Cancelled, "CANCELLED", message);

    public static Error TimedOut(Error? lastFailure) => Of(
        StatusCode.DeadlineExceeded,
        "TIMED_OUT",
        lastFailure is null ? "the daemon did not answer in time" : $"no answer in time: {lastFailure.Message}");

    public static Error OutcomeUnknown(Error cause)
    {
        if (cause.Reason == OutcomeUnknownReason)
        {
            return cause;
        }
        var error = Of(
            StatusCode.Unknown,
            OutcomeUnknownReason,
            $"the request was sent and may or may not have been applied: {cause.Message}");
        error.Metadata["cause"] = cause.Reason;
        return error;
    }

    /// <summary>A call that its token stopped, and that changed nothing, is cancelled as usual in .NET.</summary>
    public static Exception ToException(Error error, CancellationToken cancellation)
    {
        var failure = new InkwellException(error);
        return cancellation.IsCancellationRequested && failure.Status == StatusCode.Cancelled
            ? new OperationCanceledException(failure.Message, failure, cancellation)
            : failure;
    }
}
