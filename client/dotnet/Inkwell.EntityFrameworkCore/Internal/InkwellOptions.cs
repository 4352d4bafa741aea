using Inkwell.Data;
using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.EntityFrameworkCore.Metadata.Conventions.Infrastructure;
using Microsoft.EntityFrameworkCore.Query;
using Microsoft.EntityFrameworkCore.Sqlite.Storage.Internal;
using Microsoft.EntityFrameworkCore.Storage;
using Microsoft.EntityFrameworkCore.Update;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.DependencyInjection.Extensions;

namespace Inkwell.EntityFrameworkCore.Internal;

/// <summary>All that differs from the SQLite provider.</summary>
internal sealed class InkwellOptions(InkwellDataSource? source) : IDbContextOptionsExtension
{
    public InkwellDataSource? Source => source;

    public DbContextOptionsExtensionInfo Info => field ??= new Description(this);

    public void ApplyServices(IServiceCollection services) => services
        .Replace(ServiceDescriptor.Scoped<ISqliteRelationalConnection, InkwellRelationalConnection>())
        .Replace(ServiceDescriptor.Scoped<IRelationalDatabaseCreator, InkwellDatabaseCreator>())
        .Replace(ServiceDescriptor.Scoped<IModificationCommandBatchFactory, InkwellBatchFactory>())
        .Replace(ServiceDescriptor.Singleton<IQuerySqlGeneratorFactory, ExactSqlGeneratorFactory>())
        .Replace(ServiceDescriptor.Scoped<IRelationalSqlTranslatingExpressionVisitorFactory, InstantComparisonsFactory>())
        .Replace(ServiceDescriptor.Scoped<IQueryableMethodTranslatingExpressionVisitorFactory, InstantOrderingsFactory>())
        .AddScoped<IMethodCallTranslatorPlugin, DecimalMath>()
        .AddScoped<IConventionSetPlugin, ExactColumnConvention>();

    public void Validate(IDbContextOptions options)
    {
    }

    private sealed class Description(InkwellOptions options) : DbContextOptionsExtensionInfo(options)
    {
        public override bool IsDatabaseProvider => false;

        public override string LogFragment => "using Inkwell ";

        public override int GetServiceProviderHashCode() => 0;

        public override bool ShouldUseSameServiceProvider(DbContextOptionsExtensionInfo other) => other is Description;

        public override void PopulateDebugInfo(IDictionary<string, string> debugInfo) => debugInfo["Inkwell"] = "1";
    }
}
