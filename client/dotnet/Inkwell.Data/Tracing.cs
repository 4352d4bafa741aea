using System.Diagnostics;
using Inkwell.V1;
using Activity = System.Diagnostics.Activity;

namespace Inkwell.Data;

/// <summary>Spans with OpenTelemetry's names for databases. They never hold bound values.</summary>
internal static class Tracing
{
    private static readonly ActivitySource Source = new(InkwellDataSource.ActivitySourceName);

    public static Activity? Start<TName>(TName operation, string address)
        where TName : notnull => !Source.HasListeners() ? null : Source
        .StartActivity(operation.ToString()!, ActivityKind.Client)?
        .SetTag("db.system.name", "inkwell")
        .SetTag("server.address", address);

    public static void NoteFailure(Activity? activity, Error error) =>
        activity?.SetStatus(ActivityStatusCode.Error).SetTag("error.type", error.Reason);

    public static Exception Failed(Activity? activity, Error error, CancellationToken cancellation)
    {
        NoteFailure(activity, error);
        return Errors.ToException(error, cancellation);
    }
}
