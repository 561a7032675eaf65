package adapters

import (
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Plan is a Profile in one harness's terms. Its paths are as the harness sees them.
type Plan struct {
	Harness string `json:"harness"`
	Version string `json:"version"`

	Files   []File   `json:"-"`
	Folders []Folder `json:"-"`
	// Seeds are written into the harness's home if they are absent.
	Seeds []File `json:"-"`
	// Preferences are merged into files of the harness's home that it can write.
	Preferences []Preferences `json:"-"`
	// ReadOnly lists the outermost paths that hold Files and Folders.
	ReadOnly []string `json:"read_only"`

	// Servers are the MCP servers that the harness is told of.
	Servers []compose.Server `json:"-"`

	Argv []string          `json:"argv"`
	Env  map[string]string `json:"-"`

	Staged  []Staged        `json:"entries"`
	Dropped []Dropped       `json:"dropped"`
	Notices []notice.Notice `json:"-"`
}

// A File is content to stage.
type File struct {
	Path, Content string
	Executable    bool
}

// A Folder is a folder of the catalogue that is staged whole.
type Folder struct{ Path, Source string }

// Staged says where an entry went.
type Staged struct {
	Kind compose.Kind `json:"kind"`
	Name string       `json:"name"`
	Path string       `json:"path"`
	// Native marks what stays in the repository, where the harness reads it.
	Native bool `json:"native,omitempty"`
}

// Dropped is an entry, or a part of one, that the harness can't be given.
type Dropped struct {
	Kind    compose.Kind `json:"kind"`
	Name    string       `json:"name"`
	Reason  string       `json:"reason"`
	Partial bool         `json:"partial,omitempty"`
}

// Redacted returns a copy of the plan that is safe to print, with the secrets in its arguments blanked.
func (p *Plan) Redacted() *Plan {
	shown := *p
	shown.Argv = make([]string, len(p.Argv))
	for i, word := range p.Argv {
		shown.Argv[i] = redact.Text(word)
	}
	return &shown
}
