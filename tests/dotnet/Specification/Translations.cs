using Microsoft.EntityFrameworkCore.Query.Translations;
using Microsoft.EntityFrameworkCore.Query.Translations.Operators;
using Microsoft.EntityFrameworkCore.Query.Translations.Temporal;
using Microsoft.EntityFrameworkCore.TestUtilities;

// The operators and methods of each type.
namespace Inkwell.Tests;

public sealed class Mathematics(BasicTypesFixture fixture) : MathTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Arithmetic(BasicTypesFixture fixture) : ArithmeticOperatorTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Bitwise(BasicTypesFixture fixture) : BitwiseOperatorTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Comparisons(BasicTypesFixture fixture) : ComparisonOperatorTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Logic(BasicTypesFixture fixture) : LogicalOperatorTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class OtherOperators(BasicTypesFixture fixture) : MiscellaneousOperatorTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Strings(BasicTypesFixture fixture) : StringTranslationsRelationalTestBase<BasicTypesFixture>(fixture);

public sealed class Conversions(BasicTypesFixture fixture) : MiscellaneousTranslationsRelationalTestBase<BasicTypesFixture>(fixture);

public sealed class Guids(BasicTypesFixture fixture) : GuidTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Enums(BasicTypesFixture fixture) : EnumTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class ByteArrays(BasicTypesFixture fixture) : ByteArrayTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class DateTimes(BasicTypesFixture fixture) : DateTimeTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class DateTimeOffsets(BasicTypesFixture fixture) : DateTimeOffsetTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Dates(BasicTypesFixture fixture) : DateOnlyTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class Times(BasicTypesFixture fixture) : TimeOnlyTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class TimeSpans(BasicTypesFixture fixture) : TimeSpanTranslationsTestBase<BasicTypesFixture>(fixture);

public sealed class BasicTypesFixture : BasicTypesQueryFixtureBase, ITestSqlLoggerFactory
{
    public TestSqlLoggerFactory TestSqlLoggerFactory => (TestSqlLoggerFactory)ListLoggerFactory;

    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}
