package gateway

import (
	"encoding/binary"
	"encoding/json"
)

// framedType is the type of Bedrock's streams.
const framedType = "application/vnd.amazon.eventstream"

const (
	// A frame is its length, its headers' length and a checksum; the headers; the payload; and a checksum.
	framePrelude  = 12
	frameChecksum = 4
	largestFrame  = 16 << 20
)

// An unframer finds the events in one of Bedrock's streams, where each is in base64 inside a binary frame.
type unframer struct {
	found   func(event []byte)
	pending []byte
	// lost is set by a frame that makes no sense, since the next one can't be found then.
	lost bool
}

func (u *unframer) scan(piece []byte) {
	if u.lost {
		return
	}
	u.pending = append(u.pending, piece...)
	for len(u.pending) >= framePrelude {
		length := int64(binary.BigEndian.Uint32(u.pending))
		start := framePrelude + int64(binary.BigEndian.Uint32(u.pending[4:]))
		if length > largestFrame || start > length-frameChecksum {
			u.lost, u.pending = true, nil
			return
		}
		if int64(len(u.pending)) < length {
			return
		}
		var payload struct{ Bytes []byte }
		if json.Unmarshal(u.pending[start:length-frameChecksum], &payload) == nil {
			u.found(payload.Bytes)
		}
		u.pending = u.pending[length:]
	}
}
