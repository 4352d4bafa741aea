using Inkwell.Data;
using Inkwell.EntityFrameworkCore.Internal;
using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.Extensions.DependencyInjection;

namespace Microsoft.EntityFrameworkCore;

public static class InkwellOptionsExtensions
{
    public static TBuilder UseInkwell<TBuilder>(this TBuilder builder, string connectionString, Action<SqliteDbContextOptionsBuilder>? configure = null)
        where TBuilder : DbContextOptionsBuilder => With(builder, null, builder.UseSqlite(connectionString, configure));

    public static TBuilder UseInkwell<TBuilder>(this TBuilder builder, InkwellDataSource source, Action<SqliteDbContextOptionsBuilder>? configure = null)
        where TBuilder : DbContextOptionsBuilder => With(builder, source, builder.UseSqlite(source.ConnectionString, configure));

    /// <summary>The context shares the connection, and does not dispose of it.</summary>
    public static TBuilder UseInkwell<TBuilder>(this TBuilder builder, InkwellConnection connection, Action<SqliteDbContextOptionsBuilder>? configure = null)
        where TBuilder : DbContextOptionsBuilder => With(builder, null, builder.UseSqlite(connection, configure));

    /// <summary>Only for a context that is given its internal service provider.</summary>
    public static IServiceCollection AddEntityFrameworkInkwell(this IServiceCollection services)
    {
        new InkwellOptions(null).ApplyServices(services.AddEntityFrameworkSqlite());
        return services;
    }

    private static TBuilder With<TBuilder>(TBuilder builder, InkwellDataSource? source, IDbContextOptionsBuilderInfrastructure withSqlite)
    {
        withSqlite.AddOrUpdateExtension(new InkwellOptions(source));
        return builder;
    }
}
