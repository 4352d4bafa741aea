using System.Data.Common;
using Grpc.Core;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>A call that the daemon refused, or that got no answer.</summary>
public sealed class InkwellException : DbException
{
    private readonly Error _error;

    internal InkwellException(Error error)
        : base($"{error.Reason}: {error.Message}") => _error = error;

    /// <summary>The stable name of the cause, such as <c>UNIQUE_VIOLATION</c>.</summary>
    public string Reason => _error.Reason;

    public StatusCode Status => (StatusCode)_error.Code;

    /// <summary>SQLite's primary result code, or 0 if SQLite was not the cause.</summary>
    public int SqliteErrorCode => _error.SqliteCode & 0xFF;

    public int SqliteExtendedErrorCode => _error.SqliteCode;

    /// <summary>Details such as <c>statement</c>, <c>parameter</c> and <c>constraint</c>.</summary>
    public IReadOnlyDictionary<string, string> Metadata => _error.Metadata;

    /// <summary>The write may or may not have been committed.</summary>
    public bool IsOutcomeUnknown => Reason == Errors.OutcomeUnknownReason;

    /// <summary>
    /// The failed statement or transaction changed nothing, and may succeed if it is run again.
    /// </summary>
    public override bool IsTransient => Reason is "UNAVAILABLE" or "SHUTTING_DOWN" or "BUSY" or "TIMED_OUT"
        or "TRANSACTION_TIMED_OUT" or "TRANSACTION_FAILED" or "SNAPSHOT_TOO_OLD" or "QUEUE_FULL"
        or "TOO_MANY_CALLS" or "TOO_MANY_SNAPSHOTS";
}
