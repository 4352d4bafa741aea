using System.Diagnostics;

namespace Inkwell.Data;

/// <summary>
/// Blocking and asynchronous methods share one body, which takes <c>bool async</c>. Without it the
/// body blocks where it would await, so its task is complete when it returns.
/// </summary>
internal static class Synchronous
{
    public static T Result<T>(ValueTask<T> task)
    {
        Debug.Assert(task.IsCompleted);
        return task.GetAwaiter().GetResult();
    }

    public static void Result(ValueTask task)
    {
        Debug.Assert(task.IsCompleted);
        task.GetAwaiter().GetResult();
    }
}
