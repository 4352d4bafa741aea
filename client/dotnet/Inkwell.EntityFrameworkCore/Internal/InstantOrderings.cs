using System.Linq.Expressions;
using Microsoft.EntityFrameworkCore.Query;
using Microsoft.EntityFrameworkCore.Query.SqlExpressions;
using Microsoft.EntityFrameworkCore.Sqlite.Query.Internal;

namespace Inkwell.EntityFrameworkCore.Internal;

internal sealed class InstantOrderingsFactory(
    QueryableMethodTranslatingExpressionVisitorDependencies dependencies,
    RelationalQueryableMethodTranslatingExpressionVisitorDependencies relationalDependencies)
    : IQueryableMethodTranslatingExpressionVisitorFactory
{
    public QueryableMethodTranslatingExpressionVisitor Create(QueryCompilationContext queryCompilationContext) =>
        new InstantOrderings(dependencies, relationalDependencies, (RelationalQueryCompilationContext)queryCompilationContext);
}

/// <summary>Orders instants by time, which the SQLite provider refuses.</summary>
internal sealed class InstantOrderings : SqliteQueryableMethodTranslatingExpressionVisitor
{
    public InstantOrderings(
        QueryableMethodTranslatingExpressionVisitorDependencies dependencies,
        RelationalQueryableMethodTranslatingExpressionVisitorDependencies relationalDependencies,
        RelationalQueryCompilationContext context)
        : base(dependencies, relationalDependencies, context)
    {
    }

    private InstantOrderings(InstantOrderings parent)
        : base(parent)
    {
    }

    protected override QueryableMethodTranslatingExpressionVisitor CreateSubqueryVisitor() => new InstantOrderings(this);

    protected override ShapedQueryExpression? TranslateOrderBy(ShapedQueryExpression source, LambdaExpression keySelector, bool ascending) =>
        ByTime(source, keySelector, ascending, static (select, key) => select.ApplyOrdering(key))
        ?? base.TranslateOrderBy(source, keySelector, ascending);

    protected override ShapedQueryExpression? TranslateThenBy(ShapedQueryExpression source, LambdaExpression keySelector, bool ascending) =>
        ByTime(source, keySelector, ascending, static (select, key) => select.AppendOrdering(key))
        ?? base.TranslateThenBy(source, keySelector, ascending);

    private ShapedQueryExpression? ByTime(
        ShapedQueryExpression source, LambdaExpression keySelector, bool ascending, Action<SelectExpression, OrderingExpression> add)
    {
        if (!InstantComparisons.IsInstant(keySelector.ReturnType)
            || TranslateLambdaExpression(source, keySelector) is not { TypeMapping.Converter: null } key)
        {
            return null;
        }
        add((SelectExpression)source.QueryExpression, new(new CollateExpression(key, "exact_instant"), ascending));
        return source;
    }
}
