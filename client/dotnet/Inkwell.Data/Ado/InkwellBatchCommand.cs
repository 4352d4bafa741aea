using System.Data;
using System.Data.Common;

namespace Inkwell.Data;

public sealed class InkwellBatchCommand(string commandText = "") : DbBatchCommand
{
    public override string CommandText { get; set; } = commandText;

    public override CommandType CommandType { get => CommandType.Text; set => InkwellCommand.RequireText(value); }

    public new InkwellParameterCollection Parameters { get; } = [];

    /// <summary>
    /// Known once the batch has ended, if each of its commands is one statement and none is a BEGIN,
    /// a COMMIT or the like. Otherwise, and for a query, it is -1.
    /// </summary>
    public override int RecordsAffected => Changes?.Invoke() ?? -1;

    public override bool CanCreateParameter => true;

    internal Func<int>? Changes { get; set; }

    protected override DbParameterCollection DbParameterCollection => Parameters;

    public override DbParameter CreateParameter() => new InkwellParameter();
}
