using System.Data.Common;
using Inkwell.Data;
using Microsoft.Extensions.DependencyInjection.Extensions;
using Microsoft.Extensions.Diagnostics.HealthChecks;

namespace Microsoft.Extensions.DependencyInjection;

public static class InkwellServiceExtensions
{
    /// <summary>Adds one data source, and a new connection wherever one is asked for. A key tells several daemons apart.</summary>
    public static IServiceCollection AddInkwellDataSource(this IServiceCollection services, string connectionString, object? serviceKey = null)
    {
        static InkwellDataSource Source(IServiceProvider provider, object? key) => provider.GetRequiredKeyedService<InkwellDataSource>(key);
        services.TryAddKeyedSingleton(serviceKey, (_, _) => new InkwellDataSource(connectionString));
        services.TryAddKeyedSingleton<DbDataSource>(serviceKey, Source);
        services.TryAddKeyedTransient(serviceKey, (provider, key) => Source(provider, key).CreateConnection());
        services.TryAddKeyedTransient<DbConnection>(serviceKey, (provider, key) => Source(provider, key).CreateConnection());
        return services;
    }

    /// <summary>Healthy while the daemon of <see cref="AddInkwellDataSource"/> answers and does all of its work.</summary>
    public static IHealthChecksBuilder AddInkwell(this IHealthChecksBuilder builder, string name = "inkwell", object? serviceKey = null) =>
        builder.Add(new HealthCheckRegistration(
            name,
            provider => new InkwellHealthCheck(provider.GetRequiredKeyedService<InkwellDataSource>(serviceKey)),
            failureStatus: null,
            tags: null,
            timeout: TimeSpan.FromSeconds(2)));
}
