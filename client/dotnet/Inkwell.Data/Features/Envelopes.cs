using System.Text.Json;
using Google.Protobuf;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>Envelopes whose payload is JSON.</summary>
public static class Envelopes
{
    /// <summary>The emission id is unique, and is how consumers drop duplicates.</summary>
    public static Envelope Json<T>(string emissionId, string type, T payload, JsonSerializerOptions? options = null) => new()
    {
        EmissionId = emissionId,
        Type = type,
        Payload = UnsafeByteOperations.UnsafeWrap(JsonSerializer.SerializeToUtf8Bytes(payload, options)),
    };

    public static T? ReadJson<T>(this Envelope envelope, JsonSerializerOptions? options = null) =>
        JsonSerializer.Deserialize<T>(envelope.Payload.Span, options);
}
