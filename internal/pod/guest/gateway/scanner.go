package gateway

const (
	// scanDepth and scanToken are enough for the usage fields of every protocol.
	scanDepth = 5
	scanToken = 128
)

// A scanner finds the shallow scalars of JSON that arrives in pieces, in fixed
// memory: a reply can hold megabytes of text before its usage. It skips what
// stands between documents, so it reads an event stream as well.
type scanner struct {
	// found gets each scalar with its keys, as in ".usage.input_tokens". An
	// outermost array adds nothing to the path, and what an inner one holds is skipped.
	found func(path, value []byte)
	// events makes a blank line start afresh, so that one bad event spoils no other.
	events bool

	path, token []byte
	objects     []int // for each open object, the length of its path
	skipped     int   // open containers whose contents don't matter
	wantKey     bool
	inString    bool
	escaped     bool
	lineIsBlank bool
}

func (s *scanner) scan(piece []byte) {
	for _, c := range piece {
		switch {
		case s.events && c == '\n' && s.lineIsBlank:
			*s = scanner{found: s.found, events: true, path: s.path[:0], token: s.token[:0], objects: s.objects[:0]}
		case s.inString:
			s.quoted(c)
		case len(s.objects) > 0 || c == '{':
			s.bare(c)
		}
		s.lineIsBlank = c == '\n' || c == '\r' && s.lineIsBlank
	}
}

func (s *scanner) quoted(c byte) {
	if c == '"' && !s.escaped {
		s.inString = false
		s.endToken()
		return
	}
	s.escaped = c == '\\' && !s.escaped
	if !s.escaped {
		s.keep(c)
	}
}

func (s *scanner) bare(c byte) {
	if '0' <= c && c <= '9' || c == '-' || c == '.' {
		s.keep(c)
		return
	}
	if len(s.token) > 0 {
		s.endToken()
	}
	opens, closes := c == '{' || c == '[', c == '}' || c == ']'
	switch {
	case c == '"':
		s.inString = true
	case opens && (c == '[' || s.skipped > 0 || len(s.objects) == scanDepth):
		s.skipped++
	case opens:
		s.objects, s.wantKey = append(s.objects, len(s.path)), true
	case closes && s.skipped > 0:
		s.skipped--
	case closes:
		last := len(s.objects) - 1
		s.path, s.objects, s.wantKey = s.path[:s.objects[last]], s.objects[:last], false
	case c == ',' && s.skipped == 0:
		s.wantKey = true
	}
}

func (s *scanner) keep(c byte) {
	if s.skipped == 0 && len(s.token) < scanToken {
		s.token = append(s.token, c)
	}
}

func (s *scanner) endToken() {
	switch {
	case s.skipped > 0:
	case s.wantKey:
		parent := s.path[:s.objects[len(s.objects)-1]]
		s.path, s.wantKey = append(append(parent, '.'), s.token...), false
	default:
		s.found(s.path, s.token)
	}
	s.token = s.token[:0]
}
