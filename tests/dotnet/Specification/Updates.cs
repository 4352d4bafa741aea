using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.BulkUpdates;
using Microsoft.EntityFrameworkCore.TestUtilities;
using Microsoft.EntityFrameworkCore.Update;

// SaveChanges, ExecuteUpdate and ExecuteDelete.
namespace Inkwell.Tests;

public sealed class Updates(UpdatesFixture fixture) : UpdatesRelationalTestBase<UpdatesFixture>(fixture)
{
    [Xunit.Fact(Skip = "The suite leaves this test's body to each provider.")]
    public override void Identifiers_are_generated_correctly() => throw new NotSupportedException();
}

public sealed class JsonUpdates(JsonUpdatesFixture fixture) : JsonUpdateTestBase<JsonUpdatesFixture>(fixture)
{
    protected override void ClearLog() => Fixture.TestSqlLoggerFactory.Clear();
}

public sealed class JsonCollectionUpdates(JsonCollectionsFixture fixture) : ComplexCollectionJsonUpdateTestBase<JsonCollectionsFixture>(fixture);

public sealed class ManyToManyTracking(ManyToManyFixture fixture) : ManyToManyTrackingRelationalTestBase<ManyToManyFixture>(fixture);

public sealed class ConvertedKeys(ConvertedKeysFixture fixture) : KeysWithConvertersTestBase<ConvertedKeysFixture>(fixture);

public sealed class UpdateCases(NonSharedFixture fixture) : NonSharedModelUpdatesTestBase(fixture)
{
    protected override ITestStoreFactory NonSharedTestStoreFactory => Stores.Instance;
}

public sealed class BulkUpdateCases(NonSharedFixture fixture) : NonSharedModelBulkUpdatesRelationalTestBase(fixture)
{
    protected override ITestStoreFactory NonSharedTestStoreFactory => Stores.Instance;
}

public sealed class UpdatesFixture : Updates.UpdatesRelationalFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class JsonUpdatesFixture : JsonUpdateFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;

    /// <summary>Relational providers have no collections of collections.</summary>
    protected override void OnModelCreating(ModelBuilder modelBuilder, DbContext context)
    {
        base.OnModelCreating(modelBuilder, context);
        foreach (var type in modelBuilder.Model.GetEntityTypes())
        {
            foreach (var property in type.ClrType.GetProperties().Where(each => each.Name.EndsWith("CollectionCollection", StringComparison.Ordinal)))
            {
                type.RemoveProperty(property.Name);
                type.AddIgnored(property.Name);
            }
        }
    }
}

public sealed class JsonCollectionsFixture : JsonCollectionUpdates.ComplexCollectionJsonUpdateFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class ManyToManyFixture : ManyToManyTracking.ManyToManyTrackingRelationalFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class ConvertedKeysFixture : ConvertedKeys.KeysWithConvertersFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}
