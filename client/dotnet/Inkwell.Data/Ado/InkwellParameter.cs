using System.Data;
using System.Data.Common;
using System.Diagnostics.CodeAnalysis;

namespace Inkwell.Data;

/// <summary>
/// A value for <c>@name</c>, <c>$name</c> or <c>:name</c>, or without a name for the next <c>?</c>. Its
/// .NET type alone decides how it is stored: <see cref="DbType"/> and <see cref="Size"/> change nothing.
/// </summary>
public sealed class InkwellParameter(string? name, object? value) : DbParameter
{
    public InkwellParameter()
        : this(null, null)
    {
    }

    [AllowNull]
    public override string ParameterName { get; set => field = value ?? ""; } = name ?? "";

    /// <summary>NULL is <see cref="DBNull.Value"/>. A null means that the value was forgotten.</summary>
    public override object? Value { get; set; } = value;

    public override DbType DbType { get; set; } = DbType.String;

    public override ParameterDirection Direction
    {
        get => ParameterDirection.Input;
        set
        {
            if (value != ParameterDirection.Input)
            {
                throw new ArgumentException("SQLite has only input parameters. Use RETURNING.", nameof(value));
            }
        }
    }

    public override bool IsNullable { get; set; }

    public override int Size { get; set; }

    public override byte Precision { get; set; }

    public override byte Scale { get; set; }

    [AllowNull]
    public override string SourceColumn { get; set => field = value ?? ""; } = "";

    public override bool SourceColumnNullMapping { get; set; }

    public override void ResetDbType() => DbType = DbType.String;
}
