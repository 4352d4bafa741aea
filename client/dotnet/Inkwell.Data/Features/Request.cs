using System.Globalization;
using Inkwell.Data.Transport;
using Inkwell.Data.Values;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>A transaction whose statements are known in advance, for <see cref="InkwellDataSource.ExecuteAsync"/>.</summary>
public sealed class Request
{
    /// <summary>With a key, the request is applied once however often it is sent, and the driver resends it.</summary>
    public string IdempotencyKey { get => Message.IdempotencyKey; init => Message.IdempotencyKey = value; }

    /// <summary>Refuses any write, so that the driver may resend it.</summary>
    public bool ReadOnly { get => Message.ReadOnly; init => Message.ReadOnly = value; }

    internal ExecuteRequest Message { get; } = new();

    internal Effect Effect => ReadOnly ? Effect.Read : IdempotencyKey.Length > 0 ? Effect.RepeatableWrite : Effect.Write;

    /// <summary>Adds one statement. Each interpolated value is bound, and never becomes SQL text.</summary>
    public Request Sql(FormattableString sql)
    {
        var marks = Enumerable.Range(1, sql.ArgumentCount).Select(object (number) => $"?{number}").ToArray();
        return RawSql(string.Format(CultureInfo.InvariantCulture, sql.Format, marks), sql.GetArguments());
    }

    /// <summary>Adds one statement, with a value for each of its parameters in order.</summary>
    public Request RawSql(string sql, params ReadOnlySpan<object?> values) => Add(new() { Sql = ValueEncoder.WellFormed(sql) }, values);

    /// <summary>Adds a stored template, with a value for each of its open parameters in order.</summary>
    public Request Template(string name, params ReadOnlySpan<object?> values) => Add(new() { TemplateName = name }, values);

    /// <summary>Fails the request unless the last statement that was added changes or returns this many rows.</summary>
    public Request ExpectRows(ulong count) => ExpectRows(count, count);

    public Request ExpectRows(ulong min, ulong max)
    {
        var statement = Message.Statements.LastOrDefault() ?? throw new InvalidOperationException("Add the statement first.");
        statement.Expect = new() { MinRows = min, MaxRows = max };
        return this;
    }

    /// <summary>Publishes the envelopes through the outbox, if the transaction commits.</summary>
    public Request Emit(params IEnumerable<Envelope> envelopes)
    {
        Message.Emit.AddRange(envelopes);
        return this;
    }

    /// <summary>Moves the consumer's cursor past the delivery, so that its writes happen exactly once.</summary>
    public Request Acknowledge(Delivery delivery)
    {
        Message.Acknowledge = delivery.Acknowledgment();
        Message.Acknowledge.ExpectedSequence = delivery.PreviousSequence;
        return this;
    }

    private Request Add(Statement statement, ReadOnlySpan<object?> values)
    {
        foreach (var value in values)
        {
            statement.Args.Add(ValueEncoder.Encode(value));
        }
        Message.Statements.Add(statement);
        return this;
    }
}
