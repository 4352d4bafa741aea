using System.Linq.Expressions;
using Microsoft.EntityFrameworkCore.Query;
using Microsoft.EntityFrameworkCore.Query.SqlExpressions;
using Microsoft.EntityFrameworkCore.Sqlite.Query.Internal;

namespace Inkwell.EntityFrameworkCore.Internal;

internal sealed class InstantComparisonsFactory(RelationalSqlTranslatingExpressionVisitorDependencies dependencies)
    : IRelationalSqlTranslatingExpressionVisitorFactory
{
    public RelationalSqlTranslatingExpressionVisitor Create(
        QueryCompilationContext queryCompilationContext,
        QueryableMethodTranslatingExpressionVisitor queryableMethodTranslatingExpressionVisitor) =>
        new InstantComparisons(dependencies, queryCompilationContext, queryableMethodTranslatingExpressionVisitor);
}

/// <summary>The SQLite provider cannot ask which of two instants is earlier. <see cref="ExactSqlGenerator"/> can.</summary>
internal sealed class InstantComparisons(
    RelationalSqlTranslatingExpressionVisitorDependencies dependencies,
    QueryCompilationContext context,
    QueryableMethodTranslatingExpressionVisitor methods) : SqliteSqlTranslatingExpressionVisitor(dependencies, context, methods)
{
    public static bool IsInstant(Type type) => (Nullable.GetUnderlyingType(type) ?? type) == typeof(DateTimeOffset);

    protected override Expression VisitBinary(BinaryExpression binaryExpression) =>
        binaryExpression.NodeType is ExpressionType.LessThan or ExpressionType.LessThanOrEqual or ExpressionType.GreaterThan or ExpressionType.GreaterThanOrEqual
        && IsInstant(binaryExpression.Left.Type)
        && Visit(binaryExpression.Left) is SqlExpression left
        && Visit(binaryExpression.Right) is SqlExpression right
            ? Dependencies.SqlExpressionFactory.MakeBinary(binaryExpression.NodeType, left, right, typeMapping: null)!
            : base.VisitBinary(binaryExpression);
}
