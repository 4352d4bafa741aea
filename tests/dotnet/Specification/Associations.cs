using Microsoft.EntityFrameworkCore.Query.Associations.ComplexJson;
using Microsoft.EntityFrameworkCore.Query.Associations.ComplexTableSplitting;
using Microsoft.EntityFrameworkCore.Query.Associations.Navigations;
using Microsoft.EntityFrameworkCore.Query.Associations.OwnedJson;
using Microsoft.EntityFrameworkCore.TestUtilities;
using Xunit;

// One model as JSON columns, as shared tables and as related tables.
namespace Inkwell.Tests;

public sealed class ComplexJsonBulkUpdate(ComplexJsonModelFixture fixture, ITestOutputHelper output) : ComplexJsonBulkUpdateRelationalTestBase<ComplexJsonModelFixture>(fixture, output);

public sealed class ComplexJsonCollections(ComplexJsonModelFixture fixture, ITestOutputHelper output) : ComplexJsonCollectionRelationalTestBase<ComplexJsonModelFixture>(fixture, output);

public sealed class ComplexJsonMiscellaneous(ComplexJsonModelFixture fixture, ITestOutputHelper output) : ComplexJsonMiscellaneousRelationalTestBase<ComplexJsonModelFixture>(fixture, output);

public sealed class ComplexJsonPrimitiveCollections(ComplexJsonModelFixture fixture, ITestOutputHelper output) : ComplexJsonPrimitiveCollectionRelationalTestBase<ComplexJsonModelFixture>(fixture, output);

public sealed class ComplexJsonProjection(ComplexJsonModelFixture fixture, ITestOutputHelper output) : ComplexJsonProjectionRelationalTestBase<ComplexJsonModelFixture>(fixture, output);

public sealed class ComplexJsonSetOperations(ComplexJsonModelFixture fixture, ITestOutputHelper output) : ComplexJsonSetOperationsRelationalTestBase<ComplexJsonModelFixture>(fixture, output);

public sealed class ComplexJsonStructuralEquality(ComplexJsonModelFixture fixture, ITestOutputHelper output) : ComplexJsonStructuralEqualityRelationalTestBase<ComplexJsonModelFixture>(fixture, output);

public sealed class OwnedJsonCollections(OwnedJsonModelFixture fixture, ITestOutputHelper output) : OwnedJsonCollectionRelationalTestBase<OwnedJsonModelFixture>(fixture, output);

public sealed class OwnedJsonMiscellaneous(OwnedJsonModelFixture fixture, ITestOutputHelper output) : OwnedJsonMiscellaneousRelationalTestBase<OwnedJsonModelFixture>(fixture, output);

public sealed class OwnedJsonPrimitiveCollections(OwnedJsonModelFixture fixture, ITestOutputHelper output) : OwnedJsonPrimitiveCollectionRelationalTestBase<OwnedJsonModelFixture>(fixture, output);

public sealed class OwnedJsonProjection(OwnedJsonModelFixture fixture, ITestOutputHelper output) : OwnedJsonProjectionRelationalTestBase<OwnedJsonModelFixture>(fixture, output);

public sealed class OwnedJsonStructuralEquality(OwnedJsonModelFixture fixture, ITestOutputHelper output) : OwnedJsonStructuralEqualityRelationalTestBase<OwnedJsonModelFixture>(fixture, output);

public sealed class ComplexTableSplittingBulkUpdate(ComplexTableSplittingModelFixture fixture, ITestOutputHelper output) : ComplexTableSplittingBulkUpdateRelationalTestBase<ComplexTableSplittingModelFixture>(fixture, output);

public sealed class ComplexTableSplittingMiscellaneous(ComplexTableSplittingModelFixture fixture, ITestOutputHelper output) : ComplexTableSplittingMiscellaneousRelationalTestBase<ComplexTableSplittingModelFixture>(fixture, output);

public sealed class ComplexTableSplittingProjection(ComplexTableSplittingModelFixture fixture, ITestOutputHelper output) : ComplexTableSplittingProjectionRelationalTestBase<ComplexTableSplittingModelFixture>(fixture, output);

public sealed class ComplexTableSplittingStructuralEquality(ComplexTableSplittingModelFixture fixture, ITestOutputHelper output) : ComplexTableSplittingStructuralEqualityRelationalTestBase<ComplexTableSplittingModelFixture>(fixture, output);

public sealed class NavigationsCollections(NavigationsModelFixture fixture, ITestOutputHelper output) : NavigationsCollectionRelationalTestBase<NavigationsModelFixture>(fixture, output);

public sealed class NavigationsInclude(NavigationsModelFixture fixture, ITestOutputHelper output) : NavigationsIncludeRelationalTestBase<NavigationsModelFixture>(fixture, output);

public sealed class NavigationsProjection(NavigationsModelFixture fixture, ITestOutputHelper output) : NavigationsProjectionRelationalTestBase<NavigationsModelFixture>(fixture, output);

public sealed class NavigationsSetOperations(NavigationsModelFixture fixture, ITestOutputHelper output) : NavigationsSetOperationsRelationalTestBase<NavigationsModelFixture>(fixture, output);

public sealed class ComplexJsonModelFixture : ComplexJsonRelationalFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class OwnedJsonModelFixture : OwnedJsonRelationalFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class ComplexTableSplittingModelFixture : ComplexTableSplittingRelationalFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class NavigationsModelFixture : NavigationsRelationalFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}
