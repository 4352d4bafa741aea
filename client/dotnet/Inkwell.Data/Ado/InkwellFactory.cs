using System.Data.Common;

namespace Inkwell.Data;

public sealed class InkwellFactory : DbProviderFactory
{
    public static readonly InkwellFactory Instance = new();

    private InkwellFactory()
    {
    }

    public override bool CanCreateBatch => true;

    public override DbBatch CreateBatch() => new InkwellBatch();

    public override DbBatchCommand CreateBatchCommand() => new InkwellBatchCommand();

    public override DbCommand CreateCommand() => new InkwellCommand();

    public override DbConnection CreateConnection() => new InkwellConnection();

    public override DbConnectionStringBuilder CreateConnectionStringBuilder() => new InkwellConnectionStringBuilder();

    public override DbDataSource CreateDataSource(string connectionString) => new InkwellDataSource(connectionString);

    public override DbParameter CreateParameter() => new InkwellParameter();
}
