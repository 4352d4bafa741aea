using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.Query;
using Microsoft.EntityFrameworkCore.TestUtilities;

// Queries over whole models.
namespace Inkwell.Tests;

public sealed class ComplexNavigations(NavigationsFixture fixture) : ComplexNavigationsQueryRelationalTestBase<NavigationsFixture>(fixture);

public sealed class Collections(NavigationsFixture fixture) : ComplexNavigationsCollectionsQueryRelationalTestBase<NavigationsFixture>(fixture);

public sealed class SplitQueries(NavigationsFixture fixture) : ComplexNavigationsCollectionsSplitQueryRelationalTestBase<NavigationsFixture>(fixture);

public sealed class OwnedTypes(OwnedFixture fixture) : OwnedQueryRelationalTestBase<OwnedFixture>(fixture);

public sealed class ComplexTypes(ComplexTypesFixture fixture) : ComplexTypeQueryRelationalTestBase<ComplexTypesFixture>(fixture);

public sealed class CompositeKeys(CompositeKeysFixture fixture) : CompositeKeysQueryRelationalTestBase<CompositeKeysFixture>(fixture);

public sealed class Groups(GroupsFixture fixture) : Ef6GroupByTestBase<GroupsFixture>(fixture);

public sealed class OddStrings(OddStringsFixture fixture) : FunkyDataQueryTestBase<OddStringsFixture>(fixture);

public sealed class NullKeys(NullKeysFixture fixture) : NullKeysTestBase<NullKeysFixture>(fixture);

public sealed class OptionalDependents(OptionalDependentsFixture fixture) : OptionalDependentQueryTestBase<OptionalDependentsFixture>(fixture);

public sealed class Filters(FiltersFixture fixture) : QueryFilterFuncletizationTestBase<FiltersFixture>(fixture);

public sealed class AdvancedMappings(NonSharedFixture fixture) : AdHocAdvancedMappingsQueryRelationalTestBase(fixture)
{
    protected override ITestStoreFactory NonSharedTestStoreFactory => Stores.Instance;
}

public sealed class NavigationCases(NonSharedFixture fixture) : AdHocNavigationsQueryRelationalTestBase(fixture)
{
    protected override ITestStoreFactory NonSharedTestStoreFactory => Stores.Instance;
}

public sealed class FilterCases(NonSharedFixture fixture) : AdHocQueryFiltersQueryRelationalTestBase(fixture)
{
    protected override ITestStoreFactory NonSharedTestStoreFactory => Stores.Instance;
}

public sealed class OwnedCases(NonSharedFixture fixture) : OwnedEntityQueryRelationalTestBase(fixture)
{
    protected override ITestStoreFactory NonSharedTestStoreFactory => Stores.Instance;
}

public sealed class SplitEntities(NonSharedFixture fixture) : EntitySplittingQueryTestBase(fixture)
{
    protected override ITestStoreFactory NonSharedTestStoreFactory => Stores.Instance;
}

public sealed class OperatorCases(NonSharedFixture fixture) : OperatorsQueryTestBase(fixture)
{
    protected override ITestStoreFactory NonSharedTestStoreFactory => Stores.Instance;
}

public sealed class NavigationsFixture : ComplexNavigationsQueryRelationalFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class OwnedFixture : OwnedTypes.RelationalOwnedQueryFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class ComplexTypesFixture : ComplexTypeQueryRelationalFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class CompositeKeysFixture : CompositeKeysQueryRelationalFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class GroupsFixture : Groups.Ef6GroupByFixtureBase, ITestSqlLoggerFactory
{
    public TestSqlLoggerFactory TestSqlLoggerFactory => (TestSqlLoggerFactory)ListLoggerFactory;

    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class OddStringsFixture : OddStrings.FunkyDataQueryFixtureBase, ITestSqlLoggerFactory
{
    public TestSqlLoggerFactory TestSqlLoggerFactory => (TestSqlLoggerFactory)ListLoggerFactory;

    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class NullKeysFixture : NullKeys.NullKeysFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class OptionalDependentsFixture : OptionalDependentQueryFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class FiltersFixture : QueryFilterFuncletizationRelationalFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}
