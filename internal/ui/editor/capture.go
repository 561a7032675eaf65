package editor

import "fmt"

// A capture keeps what is written to it, up to a limit. Past that it keeps the start and the end.
type capture struct {
	limit      int
	head, tail []byte
	total      int
}

func (c *capture) Write(chunk []byte) (int, error) {
	half := c.limit / 2
	c.total += len(chunk)
	room := min(half-len(c.head), len(chunk))
	c.head, c.tail = append(c.head, chunk[:room]...), append(c.tail, chunk[room:]...)
	if len(c.tail) > c.limit {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-half:]...)
	}
	return len(chunk), nil
}

func (c *capture) String() string {
	if c.total <= c.limit {
		return string(c.head) + string(c.tail)
	}
	end := c.tail[len(c.tail)-c.limit/2:]
	return fmt.Sprintf("%s\n[omh: %d bytes are left out here; send the output to a file, and search that]\n%s",
		c.head, c.total-len(c.head)-len(end), end)
}
