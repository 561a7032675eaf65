package scripted

import (
	"encoding/binary"
	"hash/crc32"
	"net/http"
	"strings"
)

// cloudCall reads a path of Bedrock's or Vertex's, which name the model and the call
// there, and otherwise speak Anthropic's protocol.
func cloudCall(path string) (model, call string, found bool) {
	if _, rest, found := strings.Cut(path, "/publishers/anthropic/models/"); found {
		return strings.Cut(rest, ":")
	}
	_, rest, found := strings.Cut(path, "/model/")
	at := strings.LastIndex(rest, "/invoke")
	if !found || at < 0 {
		return "", "", false
	}
	return rest[:at], rest[at+1:], true
}

// framedCall is the one that Bedrock answers in binary frames.
const framedCall = "invoke-with-response-stream"

func writeFrames(w http.ResponseWriter, events []event) {
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	for _, e := range events {
		_, _ = w.Write(Frame(mustJSON(e.data)))
		_ = http.NewResponseController(w).Flush()
	}
}

// Frame wraps one event as Bedrock does.
func Frame(event []byte) []byte {
	const stringType, overhead = 7, 16
	var headers []byte
	for _, header := range [][2]string{
		{":event-type", "chunk"}, {":content-type", "application/json"}, {":message-type", "event"},
	} {
		name, value := header[0], header[1]
		headers = append(append(headers, byte(len(name))), name...)
		headers = binary.BigEndian.AppendUint16(append(headers, stringType), uint16(len(value)))
		headers = append(headers, value...)
	}
	payload := mustJSON(map[string][]byte{"bytes": event})
	frame := binary.BigEndian.AppendUint32(nil, uint32(overhead+len(headers)+len(payload)))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
	frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
	frame = append(append(frame, headers...), payload...)
	return binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
}
