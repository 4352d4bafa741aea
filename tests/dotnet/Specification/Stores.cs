using System.Data.Common;
using Inkwell.Data;
using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.Diagnostics;
using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.EntityFrameworkCore.TestUtilities;
using Microsoft.Extensions.DependencyInjection;

namespace Inkwell.Tests;

/// <summary>A new database for each fixture: in a daemon, or with SPECIFICATION_STORE=sqlite in the SQLite provider.</summary>
internal sealed class Stores : RelationalTestStoreFactory
{
    public static readonly Stores Instance = new();

    private static readonly bool OnSqlite = Environment.GetEnvironmentVariable("SPECIFICATION_STORE") == "sqlite";

    public override TestStore Create(string storeName) => new Store(storeName, OnSqlite ? null : new Daemon());

    public override TestStore GetOrCreate(string storeName) => Create(storeName);

    public override IServiceCollection AddProviderServices(IServiceCollection serviceCollection) =>
        OnSqlite ? serviceCollection.AddEntityFrameworkSqlite() : serviceCollection.AddEntityFrameworkInkwell();

    private sealed class Store(string name, Daemon? daemon) : RelationalTestStore(name, shared: false, Connect(daemon))
    {
        public override DbContextOptionsBuilder AddProviderOptions(DbContextOptionsBuilder builder)
        {
            static void Configure(SqliteDbContextOptionsBuilder options) => options.UseQuerySplittingBehavior(QuerySplittingBehavior.SingleQuery);
            builder.ConfigureWarnings(warnings => warnings.Ignore(SqliteEventId.SchemaConfiguredWarning, SqliteEventId.CompositeKeyWithValueGeneration, CoreEventId.AccidentalScalarCollection));
            return Connection is InkwellConnection inkwell ? builder.UseInkwell(inkwell, Configure) : builder.UseSqlite(Connection, Configure);
        }

        public override async ValueTask DisposeAsync()
        {
            await base.DisposeAsync();
            daemon?.Dispose();
        }

        protected override async Task InitializeAsync(Func<DbContext> createContext, Func<DbContext, Task>? seed, Func<DbContext, Task>? clean)
        {
            await using var context = createContext();
            await context.Database.OpenConnectionAsync();
            await context.Database.EnsureDeletedAsync();
            await context.Database.EnsureCreatedAsync();
            await (seed?.Invoke(context) ?? Task.CompletedTask);
        }

        private static DbConnection Connect(Daemon? daemon) =>
            daemon is null ? new SqliteConnection("Data Source=:memory:") : new InkwellConnection(daemon.ConnectionString);
    }
}
