package markdown

import (
	"errors"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// Merge moves each marked section into the earlier section that has the same heading
// and level, and returns the documents in the same order, with no marks.
//
//	## Testing <!-- omh:overwrite -->   replaces that section and those under it
//	## Testing <!-- omh:append -->      adds its text, and its sections, after theirs
//
// Of several earlier sections the nearest wins, and first among those under the same
// heading. A document that no mark touches keeps its bytes.
func Merge(docs []Document) ([]Document, error) {
	// Most rules have no marks, and a launch needn't parse those.
	if !slices.ContainsFunc(docs, hasMark) {
		return docs, nil
	}
	var m merger
	merged := m.run(docs)
	if len(m.faults) > 0 {
		return nil, errors.Join(m.faults...)
	}
	return merged, nil
}

func hasMark(doc Document) bool {
	return strings.Contains(doc.Text, "<!--") && markPattern().MatchString(doc.Text)
}

type merger struct {
	// assumed is the verb for repeated headings that have no mark, in an estimate.
	assumed  string
	repeated []string

	file string
	// placed holds the sections so far by lower-case title, in order.
	placed map[string][]*section
	faults []error
}

func (m *merger) run(docs []Document) []Document {
	m.placed = map[string][]*section{}
	roots := make([]*section, len(docs))
	for i, doc := range docs {
		root, faults := outline(doc)
		m.file, m.faults, roots[i] = doc.File, append(m.faults, faults...), root
		m.placeChildren(root, root)
	}
	merged := slices.Clone(docs)
	for i, root := range roots {
		if text := root.text(); text != docs[i].Text {
			text = strings.TrimRight(text, "\n")
			if text != "" {
				text += "\n"
			}
			merged[i].Text = text
		}
	}
	return merged
}

// placeChildren moves the sections under from to their places: under into, or into
// an earlier section.
func (m *merger) placeChildren(from, into *section) {
	children := from.children
	from.children = nil
	for _, child := range children {
		m.place(child, into)
	}
}

func (m *merger) place(s, parent *section) {
	verb, target := s.mark.verb, m.earlier(s, parent)
	if verb == "" && target != nil && m.assumed != "" {
		verb, m.repeated = m.assumed, append(m.repeated, target.spelt())
	}
	if verb != "" && target == nil {
		m.faults = append(m.faults, m.unmatched(s))
	}
	if verb == "" || target == nil {
		parent.adopt(s)
		title := strings.ToLower(s.title)
		m.placed[title] = append(m.placed[title], s)
		m.placeChildren(s, s)
		return
	}

	target.last().pad()
	if verb == overwrite {
		m.clear(target)
		target.body = s.body
	} else {
		target.pad()
		target.body += strings.TrimLeft(s.body, "\n")
	}
	target.pad()
	m.placeChildren(s, target)
	target.last().pad()
}

func (m *merger) earlier(s, parent *section) (nearest *section) {
	for _, candidate := range slices.Backward(m.placed[strings.ToLower(s.title)]) {
		switch {
		case candidate.level != s.level:
		case candidate.parent.sameTitle(parent):
			return candidate
		case nearest == nil:
			nearest = candidate
		}
	}
	return nearest
}

// clear drops the sections under s, so that no later mark can match them.
func (m *merger) clear(s *section) {
	for _, child := range s.children {
		m.clear(child)
		title := strings.ToLower(child.title)
		m.placed[title] = slices.DeleteFunc(m.placed[title], func(other *section) bool { return other == child })
	}
	s.children = nil
}

func (m *merger) unmatched(s *section) error {
	err := notice.Errorf("omh:%s matches no earlier section %q", s.mark.verb, s.spelt()).At(m.file, s.mark.line)
	var known []string
	for _, sections := range m.placed {
		for _, earlier := range sections {
			known = append(known, earlier.spelt())
		}
	}
	if len(known) == 0 {
		return err.Hinting("remove the mark")
	}
	slices.Sort(known)
	return err.Hinting("remove the mark, or use an earlier heading such as %q", notice.Nearest(s.spelt(), known))
}
