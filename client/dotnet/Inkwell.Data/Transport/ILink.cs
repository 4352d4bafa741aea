using Inkwell.V1;

namespace Inkwell.Data.Transport;

/// <summary>One Pipeline RPC. One thread may write to it while another reads.</summary>
internal interface ILink : IDisposable
{
    /// <summary>Whether it has reached the daemon, and no write has failed.</summary>
    bool Writable { get; }

    /// <summary>Set by <see cref="Read"/> once the RPC is over.</summary>
    Ending? Ending { get; }

    /// <summary>Sends a serialised request. False if the daemon cannot have received it.</summary>
    ValueTask<bool> WriteAsync(ReadOnlyMemory<byte> message);

    /// <summary>Null if nothing came in time, or if the link has just become writable or has ended.</summary>
    PipelineResponse? Read(int waitMilliseconds);
}
