package screen

const (
	escape = 0x1b
	bell   = 0x07
	// maxSequence is longer than any sequence that sets a mode or draws.
	maxSequence = 256
)

type scanState int

const (
	inText scanState = iota
	inEscape
	inControl // after ESC [
	inString  // a title, a link, an image or a query, up to its terminator
)

// scanner splits a terminal's output into text and escape sequences, wherever the writes divide it.
type scanner struct {
	state   scanState
	pending []byte
}

// scan reports text and whole sequences in order. Strings and overlong sequences are left out.
func (s *scanner) scan(output []byte, text func(byte), sequence func(string)) {
	for _, b := range output {
		switch {
		case b == escape:
			s.state, s.pending = inEscape, append(s.pending[:0], b)
		case s.state == inText:
			text(b)
		case s.state == inString:
			if b == bell {
				s.state = inText
			}
		case len(s.pending) == maxSequence:
			s.state = inText
		default:
			s.pending = append(s.pending, b)
			s.state = s.after(b)
			if s.state == inText {
				sequence(string(s.pending))
			}
		}
	}
}

func (s *scanner) after(b byte) scanState {
	opens := len(s.pending) == 2
	switch {
	case opens && b == '[':
		return inControl
	case opens && (b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X'):
		return inString
	case s.state == inControl && b < '@', s.state == inEscape && b < '0':
		return s.state
	}
	return inText
}

// unfinished is the start of a sequence whose end is still to come.
func (s *scanner) unfinished() []byte {
	if s.state == inText {
		return nil
	}
	return s.pending
}
