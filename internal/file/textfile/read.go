// Package textfile reads files as people really save them, within stated limits.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/git-omh/git-omh/internal/notice"
)

// The limits on what a user writes.
const (
	MaxSize    = 1 << 20
	MaxDepth   = 64
	MaxEntries = 10_000
)

// openFlags keep a FIFO from blocking the open, so that it can be refused.
const openFlags = os.O_RDONLY | syscall.O_NONBLOCK

// Read returns the file at path as clean text; see Decode. Errors call the file
// label, and match fs.ErrNotExist when it is absent.
func Read(path, label string) (string, error) {
	raw, err := ReadRaw(path, label)
	if err != nil {
		return "", err
	}
	return Decode(raw, label)
}

// ReadRaw returns the bytes of a regular file of at most MaxSize.
func ReadRaw(path, label string) ([]byte, error) {
	file, err := os.OpenFile(path, openFlags, 0)
	return readOpened(file, err, label)
}

// ReadRawIn is ReadRaw for a file that must not lead out of root.
func ReadRawIn(root *os.Root, name, label string) ([]byte, error) {
	file, err := root.OpenFile(name, openFlags, 0)
	return readOpened(file, err, label)
}

func readOpened(file *os.File, openErr error, label string) ([]byte, error) {
	if openErr != nil {
		return nil, unreadable(openErr, label)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, unreadable(err, label)
	}
	if !info.Mode().IsRegular() {
		return nil, notice.Errorf("not a regular file").At(label, 0).
			Hinting("put a text file in its place, or remove it")
	}
	if err := CheckSize(info.Size(), label); err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, MaxSize+1)); err != nil {
		return nil, unreadable(err, label)
	}
	return content.Bytes(), CheckSize(int64(content.Len()), label)
}

// CheckSize refuses a file that is past MaxSize.
func CheckSize(size int64, label string) error {
	if size > MaxSize {
		return notice.Errorf("larger than the limit of 1 MiB").At(label, 0).Hinting("shorten it, or split it")
	}
	return nil
}

func unreadable(err error, label string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return notice.Errorf("%w", err).At(label, 0).Hinting("make it a file that you can read, or remove it")
}

// Decode turns a file's bytes into UTF-8 with no byte-order mark and with LF line ends.
func Decode(raw []byte, label string) (string, error) {
	var text string
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}):
		text = fromUTF16(raw[2:], binary.LittleEndian)
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}):
		text = fromUTF16(raw[2:], binary.BigEndian)
	default:
		text = strings.TrimPrefix(string(raw), "\ufeff")
	}
	if at := firstNonText(text); at >= 0 {
		return "", notice.Errorf("not UTF-8 text").At(label, LineAt(text, at)).Hinting("save it as UTF-8")
	}
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
		if !strings.Contains(text, "\n") {
			text = strings.ReplaceAll(text, "\r", "\n")
		}
	}
	return text, nil
}

// EncodeAs is the inverse of Decode: it saves text in the way that original was saved.
func EncodeAs(original []byte, text string) []byte {
	var order binary.AppendByteOrder
	switch {
	case bytes.HasPrefix(original, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(original, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	}
	if bytes.Contains(original, []byte("\r\n")) || order != nil && bytes.Contains(original, []byte("\r\x00\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if order != nil || bytes.HasPrefix(original, []byte("\ufeff")) {
		text = "\ufeff" + text
	}
	if order == nil {
		return []byte(text)
	}
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return encoded
}

func fromUTF16(raw []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = order.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}

func firstNonText(text string) int {
	if utf8.ValidString(text) {
		return strings.IndexByte(text, 0)
	}
	for at, r := range text {
		if r == 0 || r == '\ufffd' && !strings.HasPrefix(text[at:], "\ufffd") {
			return at
		}
	}
	return -1
}

// LineAt returns the line, from 1, that holds the byte at offset.
func LineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(max(offset, 0), len(text))], "\n")
}

// Litter reports whether name is something an editor or a file manager left behind.
func Litter(name string) bool {
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || name == "Thumbs.db" || name == "desktop.ini" ||
		name == "__MACOSX" {
		return true
	}
	for _, suffix := range []string{"~", ".swp", ".swo", ".bak", ".orig", ".tmp", ":Zone.Identifier"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}
