package tomledit

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

const byteOrderMark = "\ufeff"

// A form is how a file was saved, so that it can be saved that way again.
type form struct {
	utf16        binary.AppendByteOrder // nil for UTF-8
	marked       bool
	newline      string
	unterminated bool
}

// decode fails for UTF-16 that would not come back byte for byte.
func decode(raw []byte) (text string, f form, ok bool) {
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}):
		text, f.utf16 = fromUTF16(raw, binary.LittleEndian), binary.LittleEndian
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}):
		text, f.utf16 = fromUTF16(raw, binary.BigEndian), binary.BigEndian
	default:
		text = string(raw)
	}
	text, f.marked = strings.CutPrefix(text, byteOrderMark)
	f.newline = "\n"
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		f.newline = "\r\n"
	}
	f.unterminated = text != "" && !strings.HasSuffix(text, "\n")
	return text, f, f.utf16 == nil || bytes.Equal(f.encode(text), raw)
}

func fromUTF16(raw []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = order.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}

func (f form) encode(text string) []byte {
	if f.unterminated {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	}
	if f.marked {
		text = byteOrderMark + text
	}
	if f.utf16 == nil {
		return []byte(text)
	}
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = f.utf16.AppendUint16(raw, unit)
	}
	return raw
}
