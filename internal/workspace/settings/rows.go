package settings

import "slices"

// A Row is a setting as a report shows it, with secrets masked.
type Row struct {
	Key string `json:"key"`
	// Value is null when nothing sets it and it has no default. Spelt is the same as TOML.
	Value     any    `json:"value"`
	Spelt     string `json:"-"`
	DecidedBy Origin `json:"decided_by"`
	// Ignored marks a repository's value that is not trusted.
	Ignored bool `json:"ignored,omitempty"`
}

// Rows lists every plain setting, and each key of a table that some file sets.
// [use], [omh] and [mcp] are left to the reports of entries and features.
func (s *Settings) Rows() []Row {
	var rows []Row
	for _, d := range Definitions() {
		if d.Plain() {
			rows = append(rows, s.RowsOf(Key{d.Key})...)
		}
	}
	seen := map[string]bool{}
	for _, file := range s.Files {
		for _, a := range file.Assignments {
			if len(a.Key) > 1 && !slices.Contains([]string{"use", "omh", "mcp"}, a.Key[0]) && !seen[a.Key.String()] {
				rows, seen[a.Key.String()] = append(rows, s.RowsOf(a.Key)...), true
			}
		}
	}
	return rows
}

// RowsOf returns the value in force for key, and after it each value that would have won if it were trusted.
func (s *Settings) RowsOf(key Key) []Row {
	winner, isSet := s.Lookup(key...)
	rows := []Row{{Key: key.String(), DecidedBy: Origin{Layer: Default}}}
	d, _ := Define(key)
	if isSet {
		rows[0] = winner.row(false)
	} else if d.Default != "" {
		rows[0] = Assignment{key, d.DefaultValue(), Origin{Layer: Default}}.row(false)
	}
	stronger := !isSet
	for _, file := range s.Files {
		at := slices.IndexFunc(file.Assignments, func(a Assignment) bool { return slices.Equal(a.Key, key) })
		if at >= 0 && stronger {
			rows = append(rows, file.Assignments[at].row(true))
		}
		stronger = stronger || file.Layer == winner.Layer
	}
	return rows
}

func (a Assignment) row(ignored bool) Row {
	shown := a.Shown()
	return Row{a.Key.String(), shown.Native(), shown.String(), a.Origin, ignored}
}
