using System.Linq.Expressions;
using Microsoft.EntityFrameworkCore.Query;
using Microsoft.EntityFrameworkCore.Query.SqlExpressions;
using Microsoft.EntityFrameworkCore.Sqlite.Query.Internal;

namespace Inkwell.EntityFrameworkCore.Internal;

internal sealed class ExactSqlGeneratorFactory(QuerySqlGeneratorDependencies dependencies) : IQuerySqlGeneratorFactory
{
    public QuerySqlGenerator Create() => new ExactSqlGenerator(dependencies);
}

/// <summary>
/// The SQLite provider does decimal arithmetic in functions that it adds to its own connections. This
/// writes the daemon's exact SQL in their place.
/// </summary>
internal sealed class ExactSqlGenerator(QuerySqlGeneratorDependencies dependencies) : SqliteQuerySqlGenerator(dependencies)
{
    /// <summary>Each digit after a $ is an argument.</summary>
    private static readonly Dictionary<string, string> Functions = new()
    {
        ["ef_add"] = "decimal_add($0, $1)",
        ["ef_negate"] = "decimal_sub(0, $0)",
        ["ef_multiply"] = "decimal_mul($0, $1)",
        ["ef_divide"] = "decimal_div($0, $1, 16)",
        ["ef_mod"] = "decimal_sub($0, decimal_mul($1, decimal_div($0, $1, 0, 'down')))",
        ["ef_compare"] = "decimal_cmp($0, $1)",
        ["ef_sum"] = "decimal_sum($0)",
        ["ef_avg"] = "decimal_avg($0, 16)",
        ["ef_max"] = "max($0 COLLATE exact_decimal)",
        ["ef_min"] = "min($0 COLLATE exact_decimal)",
    };

    protected override Expression VisitSqlFunction(SqlFunctionExpression sqlFunctionExpression)
    {
        if (!Functions.TryGetValue(sqlFunctionExpression.Name, out var template))
        {
            return base.VisitSqlFunction(sqlFunctionExpression);
        }
        var parts = template.Split('$');
        Sql.Append(parts[0]);
        foreach (var part in parts.Skip(1))
        {
            Visit(sqlFunctionExpression.Arguments![part[0] - '0']);
            Sql.Append(part[1..]);
        }
        return sqlFunctionExpression;
    }

    protected override Expression VisitCollate(CollateExpression collateExpression) => base.VisitCollate(
        collateExpression.Collation == "EF_DECIMAL" ? new(collateExpression.Operand, "exact_decimal") : collateExpression);

    /// <summary>Compares by value in any column, and in a way that can use the index of an exact one.</summary>
    protected override Expression VisitSqlBinary(SqlBinaryExpression sqlBinaryExpression)
    {
        var (left, right) = sqlBinaryExpression is { Left: SqlFunctionExpression { Name: "ef_compare", Arguments: [var a, var b] }, Right: SqlConstantExpression { Value: 0 } }
            ? (a, b)
            : (sqlBinaryExpression.Left, sqlBinaryExpression.Right);
        var compares = sqlBinaryExpression.OperatorType is ExpressionType.Equal or ExpressionType.NotEqual
            or ExpressionType.LessThan or ExpressionType.LessThanOrEqual or ExpressionType.GreaterThan or ExpressionType.GreaterThanOrEqual;
        if (!compares
            || left.TypeMapping is not { StoreType: "TEXT" } mapping
            || ExactColumnConvention.CollationOf(mapping.Converter?.ProviderClrType ?? mapping.ClrType) is not { } collation)
        {
            return base.VisitSqlBinary(sqlBinaryExpression);
        }
        return base.VisitSqlBinary(sqlBinaryExpression.Update(new CollateExpression(left, collation), right));
    }
}
