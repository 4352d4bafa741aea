using System.Diagnostics;

namespace Inkwell.Data.Transport;

/// <summary>
/// Looks for a reply for a moment before the thread sleeps, since waking a thread takes longer than a
/// point read. It pauses for longer the more often that fails.
/// </summary>
internal sealed class Poller(bool enabled, TimeSpan budget)
{
    public static readonly TimeSpan Usual = TimeSpan.FromMicroseconds(300);

    /// <summary>Enough for a point read, and too short for a sync.</summary>
    public static readonly TimeSpan Brief = TimeSpan.FromMicroseconds(80);

    private const int LongestPause = 256;

    private int _pause;
    private int _waitsToSkip;

    public bool Until<T>(Func<T, bool> arrived, T state)
    {
        if (!enabled || _waitsToSkip > 0)
        {
            _waitsToSkip -= enabled ? 1 : 0;
            return false;
        }
        for (var start = Stopwatch.GetTimestamp(); Stopwatch.GetElapsedTime(start) < budget; Thread.Yield())
        {
            if (arrived(state))
            {
                _pause /= 2;
                return true;
            }
        }
        _waitsToSkip = _pause;
        _pause = Math.Min(_pause * 2 + 1, LongestPause);
        return false;
    }
}
