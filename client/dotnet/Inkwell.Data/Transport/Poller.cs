using System.Diagnostics;

namespace Inkwell.Data.Transport;

/// <summary>
/// Looks for a reply for a moment before the thread sleeps, since waking a thread takes longer than a
/// point read. It pauses for longer the more often that fails.
/// </summary>
internal sealed class Poller(bool enabled)
{
    private const int LongestPause = 256;
    private static readonly TimeSpan Budget = TimeSpan.FromMicroseconds(300);

    private int _pause;
    private int _waitsToSkip;

    public bool Until<T>(Func<T, bool> arrived, T state)
    {
        if (!enabled || _waitsToSkip > 0)
        {
            _waitsToSkip -= enabled ? 1 : 0;
            return false;
        }
        for (var start = Stopwatch.GetTimestamp(); Stopwatch.GetElapsedTime(start) < Budget; Thread.Yield())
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
