using Grpc.Health.V1;
using Inkwell.Data.Transport;
using Microsoft.Extensions.Diagnostics.HealthChecks;

namespace Inkwell.Data;

internal sealed class InkwellHealthCheck(InkwellDataSource source) : IHealthCheck
{
    /// <summary>The health service reports any exception as unhealthy.</summary>
    public async Task<HealthCheckResult> CheckHealthAsync(HealthCheckContext context, CancellationToken cancellationToken = default)
    {
        var response = await source.Daemon.UnaryAsync(
            (channel, options) => new Health.HealthClient(channel).CheckAsync(new(), options),
            Effect.Read,
            cancellationToken).ConfigureAwait(false);
        return response.Status == HealthCheckResponse.Types.ServingStatus.Serving
            ? HealthCheckResult.Healthy()
            : new(context.Registration.FailureStatus, "The daemon is stopping, or its writer has halted.");
    }
}
