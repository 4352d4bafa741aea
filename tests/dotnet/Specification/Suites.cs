using Microsoft.EntityFrameworkCore.Query;
using Microsoft.EntityFrameworkCore.Query.Translations;
using Microsoft.EntityFrameworkCore.Query.Translations.Operators;
using Microsoft.EntityFrameworkCore.Query.Translations.Temporal;
using Microsoft.EntityFrameworkCore.TestUtilities;
using Microsoft.EntityFrameworkCore.Update;

// The suites that fill their own databases. The package has no Northwind database for the others.
namespace Inkwell.Tests;

public sealed class GearsOfWar(GearsOfWarFixture fixture) : GearsOfWarQueryRelationalTestBase<GearsOfWarFixture>(fixture);

public sealed class ComplexNavigations(NavigationsFixture fixture) : ComplexNavigationsQueryRelationalTestBase<NavigationsFixture>(fixture);

public sealed class SplitQueries(NavigationsFixture fixture) : ComplexNavigationsCollectionsSplitQueryRelationalTestBase<NavigationsFixture>(fixture);

public sealed class OwnedTypes(OwnedFixture fixture) : OwnedQueryRelationalTestBase<OwnedFixture>(fixture);

public sealed class Mathematics(BasicTypesFixture fixture) : MathTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Arithmetic(BasicTypesFixture fixture) : ArithmeticOperatorTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Strings(BasicTypesFixture fixture) : StringTranslationsRelationalTestBase<BasicTypesFixture>(fixture);

public sealed class Conversions(BasicTypesFixture fixture) : MiscellaneousTranslationsRelationalTestBase<BasicTypesFixture>(fixture);

public sealed class Guids(BasicTypesFixture fixture) : GuidTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Enums(BasicTypesFixture fixture) : EnumTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class ByteArrays(BasicTypesFixture fixture) : ByteArrayTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class DateTimes(BasicTypesFixture fixture) : DateTimeTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class DateTimeOffsets(BasicTypesFixture fixture) : DateTimeOffsetTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Dates(BasicTypesFixture fixture) : DateOnlyTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Updates(UpdatesFixture fixture) : UpdatesRelationalTestBase<UpdatesFixture>(fixture)
{
    [Xunit.Fact(Skip = "The suite leaves this test's body to each provider.")]
    public override void Identifiers_are_generated_correctly() => throw new NotSupportedException();
}

public sealed class GearsOfWarFixture : GearsOfWarQueryRelationalFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class NavigationsFixture : ComplexNavigationsQueryRelationalFixtureBase
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class OwnedFixture : OwnedTypes.RelationalOwnedQueryFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class BasicTypesFixture : BasicTypesQueryFixtureBase, ITestSqlLoggerFactory
{
    public TestSqlLoggerFactory TestSqlLoggerFactory => (TestSqlLoggerFactory)ListLoggerFactory;

    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class UpdatesFixture : Updates.UpdatesRelationalFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}
