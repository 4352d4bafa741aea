using Microsoft.EntityFrameworkCore.BulkUpdates.Inheritance;
using Microsoft.EntityFrameworkCore.Query.Inheritance;
using Microsoft.EntityFrameworkCore.TestUtilities;
using Xunit;

// A table for each hierarchy (TPH), each type (TPT) and each concrete type (TPC).
namespace Inkwell.Tests;

public sealed class TptGearsOfWar(TptGearsOfWarFixture fixture) : TPTGearsOfWarQueryRelationalTestBase<TptGearsOfWarFixture>(fixture);

public sealed class TptManyToMany(TptManyToManyFixture fixture) : TPTManyToManyQueryRelationalTestBase<TptManyToManyFixture>(fixture);

public sealed class TptRelationships(TptRelationshipsFixture fixture) : TPTRelationshipsQueryTestBase<TptRelationshipsFixture>(fixture);

public sealed class TphQueries(TphFixture fixture, ITestOutputHelper output) : TPHInheritanceQueryTestBase<TphFixture>(fixture, output);

public sealed class TptQueries(TptFixture fixture, ITestOutputHelper output) : TPTInheritanceQueryTestBase<TptFixture>(fixture, output);

public sealed class TpcQueries(TpcFixture fixture, ITestOutputHelper output) : TPCInheritanceQueryTestBase<TpcFixture>(fixture, output);

public sealed class TphBulkUpdates(TphBulkFixture fixture, ITestOutputHelper output) : TPHInheritanceBulkUpdatesTestBase<TphBulkFixture>(fixture, output);

public sealed class TptBulkUpdates(TptBulkFixture fixture, ITestOutputHelper output) : TPTInheritanceBulkUpdatesTestBase<TptBulkFixture>(fixture, output);

public sealed class TpcBulkUpdates(TpcBulkFixture fixture, ITestOutputHelper output) : TPCInheritanceBulkUpdatesTestBase<TpcBulkFixture>(fixture, output);

public sealed class TptGearsOfWarFixture : TPTGearsOfWarQueryRelationalFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class TptManyToManyFixture : TPTManyToManyQueryRelationalFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class TptRelationshipsFixture : TPTRelationshipsQueryRelationalFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class TphFixture : TPHInheritanceQueryFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class TptFixture : TPTInheritanceQueryFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class TpcFixture : TPCInheritanceQueryFixture
{
    public override bool UseGeneratedKeys => false;

    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class TphBulkFixture : TPHInheritanceBulkUpdatesFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class TptBulkFixture : TPTInheritanceBulkUpdatesFixture
{
    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}

public sealed class TpcBulkFixture : TPCInheritanceBulkUpdatesFixture
{
    public override bool UseGeneratedKeys => false;

    protected override ITestStoreFactory TestStoreFactory => Stores.Instance;
}
